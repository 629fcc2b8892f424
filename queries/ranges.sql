-- name: ranges
-- purpose: The line ranges of each file that were read.
SELECT skill_id, file, first_line, last_line, COUNT(*) AS reads
FROM events
WHERE is_load AND kind = 'read'
GROUP BY skill_id, file, first_line, last_line
ORDER BY skill_id, file, first_line NULLS FIRST, last_line NULLS FIRST
