"""The views that `yt-ai sql` offers. They keep their columns when the tables behind them change."""

from yt_assets.library.videos import WITH_STATUS

_LATEST_SUMMARIES = "(FROM summaries QUALIFY version = max(version) OVER (PARTITION BY video_id))"
_HIGHLIGHTS = '[{"start_s": "DOUBLE", "end_s": "DOUBLE", "label": "VARCHAR", "quote": "VARCHAR"}]'

VIEWS = {
    "videos": f"""
        SELECT video_id, title, url, channel, channel_id, published, duration_s, description, tags, status, stage,
            rating, subscription_id, digest_day, added_at, failure_kind, failure_message,
            watched, later, position_s, played_at
        FROM {WITH_STATUS}""",
    "transcripts": """
        SELECT video_id, lang, source, coalesce(text, '') AS text FROM transcripts LEFT JOIN (
            SELECT video_id,
                string_agg(array_to_string([s.text FOR s IN sentences], ' '), ' ' ORDER BY position) AS text
            FROM chunks WHERE kind = 'speech' GROUP BY video_id) USING (video_id)""",
    "sentences": """
        SELECT video_id, start_s, end_s, concat(speaker || ': ', text) AS text, chapter,
            link_to(url, start_s) AS link, speaker
        FROM (
            SELECT video_id, chapter, unnest(sentences, max_depth := 2), unnest(speakers) AS speaker
            FROM chunks WHERE kind = 'speech')
        JOIN videos USING (video_id)""",
    "words": """
        SELECT video_id, unnest(cue.words, max_depth := 2)
        FROM (SELECT video_id, unnest(cues) AS cue FROM cue_pages)""",
    "summaries": f"SELECT video_id, summary_md, qa, model, created_at FROM {_LATEST_SUMMARIES}",
    "highlights": f"""
        SELECT video_id, start_s, end_s, label, quote, link_to(url, start_s) AS link
        FROM (SELECT video_id, unnest(from_json(highlights, '{_HIGHLIGHTS}'), max_depth := 2) FROM {_LATEST_SUMMARIES})
        JOIN videos USING (video_id)""",
    "passages": """
        SELECT passage_id, video_id, start_s, end_s, text, note, kept_at, link_to(url, start_s) AS link
        FROM passages JOIN videos USING (video_id)""",
    "translations": "SELECT video_id, lang, start_s, end_s, source, text, saved_at FROM translations",
    "subscriptions": "SELECT subscription_id, kind, title, since, polled_at, error FROM subscriptions",
}
