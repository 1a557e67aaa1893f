import pytest

from counterfoil_text.language import language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("3月5日 Booking.com 的 ARR 是多少", "zh"),
        ("What did 携程 bring in last week?", "en"),
        ("好", "zh"),
        ("Booking呢", "zh"),
        ("expedia呢", "zh"),
        ("Hilton Garden Inn 住宿", "zh"),
        ("Booking vs 携程", "zh"),
        ("revenue yesterday", "en"),
        ("Compare 携程 and 美团", "en"),
    ],
)
def test_a_name_in_the_other_script_does_not_change_the_language(text, language):
    assert [language_of(text, otherwise) for otherwise in ("en", "zh")] == [language] * 2


@pytest.mark.parametrize(
    "text", ["", "325.5", "ARR?", "Expedia", "booking.com?", "Ctrip vs Meituan", "Tour groups"]
)
def test_a_message_with_no_words_but_names_keeps_the_conversations_language(text):
    assert [language_of(text, otherwise) for otherwise in ("en", "zh")] == ["en", "zh"]
