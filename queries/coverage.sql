-- name: coverage
-- purpose: How many sessions each agent had, and the time they span.
SELECT agent, COUNT(*) AS sessions, MIN(time) AS first_seen, MAX(ended) AS last_seen
FROM sessions
GROUP BY agent
ORDER BY agent
