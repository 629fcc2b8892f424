-- name: only-typed
-- purpose: Skills that users type but the model never chooses, which hints at a weak description.
WITH counted AS (
    SELECT
        skill_id,
        COUNT(*) FILTER (WHERE trigger = 'user') AS by_user,
        COUNT(*) FILTER (WHERE trigger = 'model') AS by_model
    FROM events
    WHERE kind = 'activation' AND happened
    GROUP BY skill_id
)
SELECT skills.skill, skills.scope, counted.by_user, skills.skill_id
FROM counted
JOIN skills ON counted.skill_id = skills.skill_id
-- A skill that is kept out of the listing cannot be chosen, whatever its description.
WHERE counted.by_model = 0 AND counted.by_user > 0 AND COALESCE(skills.listing_tokens, 1) > 0
ORDER BY by_user DESC, skill, skill_id
