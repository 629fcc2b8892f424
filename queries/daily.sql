-- name: daily
-- purpose: Activations of each skill by day and agent.
SELECT skill_id, day, agent, COUNT(*) AS activations
FROM events
WHERE kind = 'activation' AND happened
GROUP BY skill_id, day, agent
ORDER BY skill_id, day, agent
