-- name: profile
-- purpose: What follows each skill's activations: errors, requests, output tokens and time. Those that most need attention come first.
WITH faulty AS (
    SELECT activation, COUNT(*) AS own_errors FROM errors WHERE class <> 'client' GROUP BY activation
)
SELECT
    MAX(episodes.skill) AS skill,
    COUNT(*) AS episodes,
    COUNT(*) FILTER (WHERE episodes.errors > 0) AS with_errors,
    SUM(episodes.errors) AS errors,
    COUNT(*) FILTER (WHERE episodes.ended = 'interrupted') AS interrupted,
    MEDIAN(episodes.requests) AS median_requests,
    MAX(episodes.requests) AS max_requests,
    COUNT(episodes.output_tokens) AS with_usage,
    MEDIAN(episodes.output_tokens) AS median_output_tokens,
    MAX(episodes.output_tokens) AS max_output_tokens,
    SUM(output_tokens) AS total_output_tokens,
    MEDIAN(episodes.seconds) AS median_seconds,
    MAX(episodes.seconds) AS max_seconds,
    COUNT(*) FILTER (WHERE episodes.scratch_scripts > 0) AS with_scratch,
    SUM(episodes.scratch_chars) AS scratch_chars,
    COUNT(*) FILTER (WHERE episodes.lookups > 0) AS with_lookups,
    COUNT(*) FILTER (WHERE episodes.ended = 'interrupted' AND episodes.errors = 0) AS only_interrupted,
    COUNT(*) FILTER (WHERE faulty.own_errors > 0 OR episodes.ended = 'interrupted' OR episodes.scratch_scripts > 0) AS troubled,
    episodes.skill_id
FROM episodes
LEFT JOIN faulty ON episodes.activation = faulty.activation
GROUP BY episodes.skill_id
ORDER BY troubled DESC, episodes DESC, skill, skill_id
