-- name: daily-loads
-- purpose: Loads of each file by day.
SELECT skill_id, file, day, COUNT(*) AS loads
FROM events
WHERE is_load
GROUP BY skill_id, file, day
ORDER BY skill_id, file, day
