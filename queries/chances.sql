-- name: chances
-- purpose: The sessions that activated each skill, which are its files' chances to load.
SELECT skill_id, machine, version, session, MAX(time) AS last_activated
FROM events
WHERE kind = 'activation' AND happened
GROUP BY skill_id, machine, version, session
ORDER BY skill_id, machine, version, last_activated, session
