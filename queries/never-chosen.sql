-- name: never-chosen
-- purpose: Skills that sessions were offered and the model never chose, the most offered first.
WITH chosen AS (
    SELECT skill_id, COUNT(*) AS by_model FROM events WHERE trigger = 'model' AND happened GROUP BY skill_id
),
offered AS (
    SELECT skill_id, MAX(skill) AS skill, SUM(COALESCE(repeats, 1)) AS sessions_offered,
        SUM(tokens * COALESCE(repeats, 1)) AS listing_total
    FROM listings
    GROUP BY skill_id
)
SELECT offered.skill, offered.sessions_offered, offered.listing_total, offered.skill_id
FROM offered
LEFT JOIN chosen ON offered.skill_id = chosen.skill_id
WHERE chosen.by_model IS NULL
ORDER BY sessions_offered DESC, skill, skill_id
