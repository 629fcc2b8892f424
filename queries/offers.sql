-- name: offers
-- purpose: For each skill and agent, the sessions that recorded being offered it and in which a model replied.
SELECT skill_id, agent, SUM(CASE WHEN COALESCE(answered, TRUE) THEN COALESCE(repeats, 1) ELSE 0 END) AS chances
FROM listings
GROUP BY skill_id, agent
ORDER BY chances DESC, skill_id, agent
