"""Stand-ins for the providers of models, which reject what the real ones reject."""

from tests.support.providers.deepseek import DeepSeek
from tests.support.providers.ollama import Ollama
from tests.support.providers.openai import OpenAI
from tests.support.providers.qwen import Qwen

STAND_INS = (OpenAI, DeepSeek, Qwen, Ollama)
