"""The assistant as a model of OpenAI's Chat Completions API."""
