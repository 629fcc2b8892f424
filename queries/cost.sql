-- name: cost
-- purpose: Context tokens of each skill: its line in the listing, its body, and the resources read.
WITH offered AS (
    SELECT
        skill_id,
        MAX(skill) AS listed_skill,
        MAX(scope) AS listed_scope,
        SUM(COALESCE(repeats, 1)) AS sessions_offered,
        SUM(tokens * COALESCE(repeats, 1)) AS listing_total,
        MAX(tokens) AS recorded_tokens,
        MAX(time) AS last_offered,
        MAX(time) FILTER (WHERE NOT described) AS last_undescribed
    FROM listings
    GROUP BY skill_id
),
bodies AS (
    SELECT events.skill_id, COUNT(*) AS activations, MAX(events.tokens) AS largest_body,
        SUM(COALESCE(events.tokens, skills.body_tokens, 0)) AS body_total
    FROM events
    JOIN skills ON events.skill_id = skills.skill_id
    WHERE events.kind = 'activation' AND events.happened
    GROUP BY events.skill_id
),
resources AS (
    -- A shell read's own size is not always known. The file's size stands in, unless only part was asked for.
    SELECT events.skill_id, COUNT(*) AS loads, COUNT(*) FILTER (WHERE events.kind = 'read') AS reads,
        SUM(CASE
            WHEN events.kind <> 'read' THEN 0
            WHEN events.last_line IS NULL THEN COALESCE(events.tokens, files.tokens, 0)
            ELSE COALESCE(events.tokens, 0)
        END) AS resource_total
    FROM events
    LEFT JOIN files ON events.skill_id = files.skill_id AND events.file = files.file
    WHERE events.is_load
    GROUP BY events.skill_id
),
known AS (
    SELECT skill_id FROM skills WHERE installed
    UNION
    SELECT skill_id FROM offered
    UNION
    SELECT skill_id FROM bodies
    UNION
    SELECT skill_id FROM resources
)
SELECT
    COALESCE(skills.skill, offered.listed_skill) AS skill,
    COALESCE(skills.scope, offered.listed_scope) AS scope,
    COALESCE(skills.entry_tokens, skills.listing_tokens, offered.recorded_tokens, 0) AS listing_tokens,
    COALESCE(offered.sessions_offered, 0) AS sessions_offered,
    COALESCE(offered.listing_total, 0) AS listing_total,
    COALESCE(skills.body_tokens, bodies.largest_body) AS body_tokens,
    COALESCE(bodies.activations, 0) AS activations,
    COALESCE(bodies.body_total, 0) AS body_total,
    COALESCE(resources.reads, 0) AS reads,
    COALESCE(resources.resource_total, 0) AS resource_total,
    COALESCE(offered.listing_total, 0) + COALESCE(bodies.body_total, 0) + COALESCE(resources.resource_total, 0) AS total,
    bodies.activations IS NULL AND resources.loads IS NULL AS unused,
    offered.last_offered,
    COALESCE(offered.last_undescribed = offered.last_offered, FALSE) AS description_dropped,
    COALESCE(skills.installed, FALSE) AS installed,
    skills.agents,
    skills.manager,
    skills.plugin,
    COALESCE(skills.plugin_has_more, FALSE) AS plugin_has_more,
    skills.project,
    known.skill_id
FROM known
LEFT JOIN skills ON known.skill_id = skills.skill_id
LEFT JOIN offered ON known.skill_id = offered.skill_id
LEFT JOIN bodies ON known.skill_id = bodies.skill_id
LEFT JOIN resources ON known.skill_id = resources.skill_id
ORDER BY total DESC, listing_tokens DESC, skill, skill_id
