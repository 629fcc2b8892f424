-- name: error-groups
-- purpose: The errors in each skill's episodes, by class and subject, the most frequent first.
WITH ordered AS (
    SELECT skill, skill_id, class, subject, activation, session, call, time FROM errors ORDER BY time, call
)
SELECT
    MAX(skill) AS skill,
    class,
    subject,
    COUNT(*) AS errors,
    COUNT(DISTINCT activation) AS episodes,
    COUNT(DISTINCT session) AS sessions,
    MAX(time) AS last_seen,
    LAST(call) AS last_call,
    skill_id
FROM ordered
GROUP BY skill_id, class, subject
ORDER BY errors DESC, episodes DESC, skill, skill_id, class, subject
