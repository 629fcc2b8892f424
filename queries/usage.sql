-- name: usage
-- purpose: Activations and loads of each skill, unused installed ones included.
WITH flagged AS (
    -- Tests on text are made once here, which is far cheaper than once in each group.
    SELECT
        skill_id,
        session,
        time,
        is_load,
        kind = 'activation' AND happened AS is_activation,
        kind = 'activation' AND NOT happened AS is_failure,
        trigger = 'model' AND happened AS is_model,
        trigger = 'user' AND happened AS is_user,
        trigger = 'preload' AND happened AS is_preload,
        is_load AND kind = 'read' AS is_read,
        is_load AND kind = 'run' AS is_run,
        is_load AND context = 'direct' AS is_direct
    FROM events
),
counted AS (
    SELECT
        skill_id,
        COUNT(*) FILTER (WHERE is_activation) AS activations,
        COUNT(*) FILTER (WHERE is_model) AS by_model,
        COUNT(*) FILTER (WHERE is_user) AS by_user,
        COUNT(*) FILTER (WHERE is_preload) AS by_preload,
        COUNT(*) FILTER (WHERE is_failure) AS failed,
        COUNT(*) FILTER (WHERE is_read) AS reads,
        COUNT(*) FILTER (WHERE is_run) AS runs,
        COUNT(*) FILTER (WHERE is_load) AS loads,
        COUNT(*) FILTER (WHERE is_direct) AS direct,
        COUNT(DISTINCT session) FILTER (WHERE is_load OR is_activation) AS sessions,
        MAX(time) FILTER (WHERE is_load OR is_activation) AS last_used
    FROM flagged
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
