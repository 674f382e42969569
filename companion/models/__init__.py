"""Where replies come from: recordings, scripts and live servers, all behind a true `openai.OpenAI`."""
