-- name: by-project
-- purpose: Use of each skill in each project.
SELECT
    project,
    skill,
    COUNT(*) FILTER (WHERE kind = 'activation') AS activations,
    COUNT(*) FILTER (WHERE is_load) AS loads,
    COUNT(DISTINCT session) AS sessions
FROM events
WHERE is_load OR (kind = 'activation' AND happened)
GROUP BY project, skill
ORDER BY project NULLS LAST, activations DESC, skill
