-- name: unknown-skills
-- purpose: Skills that the model asked for and that did not exist.
SELECT skill, COUNT(*) AS attempts, COUNT(DISTINCT session) AS sessions, MAX(time) AS last_asked
FROM events
WHERE trigger = 'model' AND outcome = 'missing'
GROUP BY skill
ORDER BY attempts DESC, skill
