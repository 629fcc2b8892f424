-- name: together
-- purpose: Pairs of skills that are activated in the same session.
WITH used AS (
    SELECT DISTINCT session, skill FROM events WHERE kind = 'activation' AND happened
),
others AS (
    SELECT session, skill AS other_skill FROM used
)
SELECT used.skill, others.other_skill, COUNT(*) AS sessions
FROM used
JOIN others ON used.session = others.session
WHERE used.skill < others.other_skill
GROUP BY used.skill, others.other_skill
ORDER BY sessions DESC, skill, other_skill
