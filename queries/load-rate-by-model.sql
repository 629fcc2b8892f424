-- name: load-rate-by-model
-- purpose: How often each model follows an activation with a load of each file.
WITH activations AS (
    SELECT id AS activation, skill_id, COALESCE(model, 'unknown') AS model
    FROM events
    WHERE kind = 'activation' AND happened
),
per_model AS (
    SELECT skill_id, model, COUNT(*) AS activations FROM activations GROUP BY skill_id, model
),
loads AS (
    SELECT DISTINCT skill_id, skill, file, activation FROM events WHERE is_load AND activation IS NOT NULL
),
loaded_files AS (
    SELECT skill_id, file, MAX(skill) AS skill FROM loads GROUP BY skill_id, file
),
followed AS (
    SELECT loads.skill_id, loads.file, activations.model, COUNT(*) AS followed
    FROM loads
    JOIN activations ON loads.activation = activations.activation
    GROUP BY loads.skill_id, loads.file, activations.model
)
SELECT
    loaded_files.skill,
    loaded_files.file,
    per_model.model,
    per_model.activations,
    CAST(COALESCE(followed.followed, 0) AS DOUBLE) / per_model.activations AS load_rate,
    loaded_files.skill_id
FROM loaded_files
JOIN per_model ON loaded_files.skill_id = per_model.skill_id
LEFT JOIN followed
    ON loaded_files.skill_id = followed.skill_id AND loaded_files.file = followed.file AND per_model.model = followed.model
ORDER BY skill, skill_id, file, model
