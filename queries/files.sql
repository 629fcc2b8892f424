-- name: files
-- purpose: Loads of each file that is on disk or in the events, with the loads that went wrong.
WITH activations AS (
    SELECT id AS activation, skill_id, time FROM events WHERE kind = 'activation' AND happened
),
per_skill AS (
    SELECT skill_id, COUNT(*) AS activations, MAX(time) AS last_activated FROM activations GROUP BY skill_id
),
followers AS (
    SELECT DISTINCT skill_id, file, activation FROM events WHERE is_load AND activation IS NOT NULL
),
followed AS (
    SELECT followers.skill_id, followers.file, COUNT(*) AS followed
    FROM followers
    JOIN activations ON followers.activation = activations.activation
    GROUP BY followers.skill_id, followers.file
),
touched AS (
    SELECT
        skill_id,
        file,
        COUNT(*) FILTER (WHERE is_load AND kind = 'read') AS reads,
        COUNT(*) FILTER (WHERE is_load AND kind = 'run') AS runs,
        COUNT(*) FILTER (WHERE is_load AND kind = 'input') AS inputs,
        COUNT(*) FILTER (WHERE is_load AND kind = 'search') AS searches,
        COUNT(*) FILTER (WHERE is_load AND outcome = 'failed') AS failed,
        COUNT(*) FILTER (WHERE is_load AND kind = 'run' AND outcome = 'ok') AS succeeded,
        COUNT(*) FILTER (WHERE kind <> 'edit' AND context IN ('active', 'direct') AND outcome = 'missing') AS missing,
        COUNT(*) FILTER (WHERE kind <> 'edit' AND context IN ('active', 'direct') AND outcome = 'refused') AS refused,
        COUNT(*) FILTER (WHERE too_large AND context IN ('active', 'direct')) AS too_large,
        COUNT(*) FILTER (WHERE kind = 'edit' AND happened AND context <> 'authoring') AS writes,
        COUNT(*) FILTER (WHERE kind = 'run' AND happened AND NOT is_load) AS other_runs,
        MAX(time) FILTER (WHERE is_load) AS last_loaded
    FROM events
    WHERE file IS NOT NULL
    GROUP BY skill_id, file
),
known AS (
    SELECT skill_id, file FROM files
    UNION
    SELECT skill_id, file FROM touched
    UNION
    SELECT DISTINCT skill_id, 'SKILL.md' AS file FROM events WHERE kind = 'activation' AND happened AND scope IN ('personal', 'project', 'plugin', 'managed')
)
SELECT
    skills.skill,
    known.file,
    COALESCE(touched.reads, 0) AS reads,
    COALESCE(touched.runs, 0) AS runs,
    CASE
        WHEN per_skill.activations IS NULL THEN NULL
        WHEN known.file = 'SKILL.md' THEN CAST(1 AS DOUBLE)
        ELSE CAST(COALESCE(followed.followed, 0) AS DOUBLE) / per_skill.activations
    END AS load_rate,
    files.tokens,
    CASE
        WHEN known.file = 'SKILL.md' THEN COALESCE(per_skill.last_activated, touched.last_loaded)
        ELSE touched.last_loaded
    END AS last_loaded,
    COALESCE(touched.inputs, 0) AS inputs,
    COALESCE(touched.searches, 0) AS searches,
    COALESCE(touched.failed, 0) AS failed,
    COALESCE(touched.succeeded, 0) AS succeeded,
    COALESCE(touched.missing, 0) AS missing,
    COALESCE(touched.refused, 0) AS refused,
    COALESCE(touched.too_large, 0) AS too_large,
    COALESCE(touched.writes, 0) AS writes,
    COALESCE(touched.other_runs, 0) AS other_runs,
    COALESCE(per_skill.activations, 0) AS activations,
    files.bytes,
    files.bytes IS NOT NULL AS on_disk,
    skills.scope,
    known.skill_id
FROM known
JOIN skills ON known.skill_id = skills.skill_id
LEFT JOIN files ON known.skill_id = files.skill_id AND known.file = files.file
LEFT JOIN touched ON known.skill_id = touched.skill_id AND known.file = touched.file
LEFT JOIN followed ON known.skill_id = followed.skill_id AND known.file = followed.file
LEFT JOIN per_skill ON known.skill_id = per_skill.skill_id
WHERE skills.installed OR touched.reads IS NOT NULL OR per_skill.activations IS NOT NULL
ORDER BY skill, skill_id, file
