-- name: usage
-- purpose: Activations and loads of each skill, unused installed ones included.
WITH counted AS (
    SELECT
        skill_id,
        COUNT(*) FILTER (WHERE kind = 'activation' AND happened) AS activations,
        COUNT(*) FILTER (WHERE trigger = 'model' AND happened) AS by_model,
        COUNT(*) FILTER (WHERE trigger = 'user' AND happened) AS by_user,
        COUNT(*) FILTER (WHERE trigger = 'preload' AND happened) AS by_preload,
        COUNT(*) FILTER (WHERE kind = 'activation' AND NOT happened) AS failed,
        COUNT(*) FILTER (WHERE is_load AND kind = 'read') AS reads,
        COUNT(*) FILTER (WHERE is_load AND kind = 'run') AS runs,
        COUNT(*) FILTER (WHERE is_load) AS loads,
        COUNT(*) FILTER (WHERE is_load AND context = 'direct') AS direct,
        COUNT(DISTINCT session) FILTER (WHERE is_load OR (kind = 'activation' AND happened)) AS sessions,
        MAX(time) FILTER (WHERE is_load OR (kind = 'activation' AND happened)) AS last_used
    FROM events
    GROUP BY skill_id
)
SELECT
    skills.skill,
    skills.scope,
    COALESCE(counted.activations, 0) AS activations,
    COALESCE(counted.by_model, 0) AS by_model,
    COALESCE(counted.by_user, 0) AS by_user,
    COALESCE(counted.by_preload, 0) AS by_preload,
    COALESCE(counted.failed, 0) AS failed,
    COALESCE(counted.sessions, 0) AS sessions,
    COALESCE(counted.reads, 0) AS reads,
    COALESCE(counted.runs, 0) AS runs,
    COALESCE(counted.loads, 0) AS loads,
    COALESCE(counted.direct, 0) AS direct,
    counted.last_used,
    skills.installed,
    skills.project,
    skills.skill_id
FROM skills
LEFT JOIN counted ON skills.skill_id = counted.skill_id
WHERE skills.installed OR counted.activations + counted.failed + counted.loads > 0
ORDER BY activations DESC, loads DESC, failed DESC, skills.skill, skills.skill_id
