-- name: offers
-- purpose: For each skill and agent, the sessions that recorded being offered it and in which a model replied.
SELECT listings.skill_id, listings.agent, COUNT(*) FILTER (WHERE COALESCE(sessions.answered, TRUE)) AS chances
FROM listings
JOIN sessions ON listings.session = sessions.session
GROUP BY listings.skill_id, listings.agent
ORDER BY chances DESC, skill_id, agent
