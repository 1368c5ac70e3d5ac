import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syntrace.analysis.core.errors import InputError
from syntrace.analysis.io.tables import read_table
from syntrace.analysis.io.text_files import decode

QUICK = settings(derandomize=True, max_examples=100, deadline=None, database=None)
PAGES = [
    ("cp1250", "Dzieci czytają ciekawą książkę.", "Stary rybak naprawia sieć."),
    ("cp1250", "Děti čtou zajímavou knihu.", "Starý rybář opravuje síť."),
    ("cp1250", "A tanár kinyitotta az ajtót.", "Az erdőben sűrű a köd."),
    ("cp1251", "Дети читают интересную книгу.", "Старый рыбак чинит сеть."),
    ("cp1252", "Les élèves lisent à l’école.", "Sa sœur répare le filet."),
    ("cp1252", "Die Katze fraß den Fisch.", "Die Kinder lesen Bücher."),
    ("cp1253", "Τα παιδιά διαβάζουν ένα βιβλίο.", "Άνοιξε την πόρτα."),  # noqa: RUF001
    ("cp1254", "Öğretmen pencereyi açtı.", "Yaşlı balıkçı ağı onarıyor."),  # noqa: RUF001
    ("cp1255", "הילדים קוראים ספר מעניין.", "המורה פתח את החלון."),
    ("cp1256", "أكلت القطة السمكة.", "انتظرنا القطار في المحطة."),
    ("cp1257", "Vaikai skaito įdomią knygą.", "Katė suėdė žuvį."),
    ("cp1257", "Bērni lasa interesantu grāmatu.", "Mēs gaidījām vilcienu."),
    ("cp1258", "Con mèo ăn cá.", "Tre\u0309 em đang đo\u0323c sách."),
    ("cp874", "เด็กอ่านหนังสือ", "เรารอรถไฟที่สถานี"),
    ("cp932", "子供たちは本を読んでいる。", "駅で電車を待った。"),
    ("cp936", "孩子们在读一本有趣的书。", "我们在车站等火车。"),
    ("cp949", "아이들이 책을 읽는다.", "역에서 기차를 기다렸다."),
    ("cp950", "孩子們在讀一本有趣的書。", "我們在車站等火車。"),
]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
ENGLISH = "id;sentence\r\n" + "".join(f"{n};The owl by the barn slept.\r\n" for n in range(10_000))


@pytest.mark.parametrize(("page", "first", "second"), PAGES, ids=[each[0] for each in PAGES])
def test_every_windows_code_page_and_unicode_form(page, first, second):
    text = f"id;sentence\r\na;{first}\r\nb;{second}\r\n"
    for encoding in (page, *UNICODE):
        assert decode(text.encode(encoding), "t.csv") == text, encoding


def test_a_russian_table(tmp_path):
    (path := tmp_path / "t.csv").write_text("id;sentence\n1;Дети читают книгу.\n", "cp1251")
    assert read_table(path).texts("sentence") == ["Дети читают книгу."]


@pytest.mark.parametrize("word", ["café", "naïve", "“no”", "don’t", "5 €", "5 µV", "20 °C", "niño"])
@pytest.mark.parametrize("above", [100, 20_000, len(ENGLISH)])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_sign_in_english_however_late(word, above, encoding):
    text = f"{ENGLISH[:above]}\r\nz;The man said {word} to the girl.\r\n"
    assert decode(text.encode(encoding), "t.csv") == text


@pytest.mark.parametrize("word", ["naïve", "Zoë", "5 µV", "crème", "déjà vu", "señor", "£5", "m²"])
def test_one_accent_in_a_short_list_of_words(word):
    for text in (f"id,x\n{word},1\n", f"word,n\nowl,31\nbarn,7\n{word},12\ngate,90\n"):
        assert decode(text.encode("cp1252"), "t.csv") == text


@QUICK
@given(st.lists(st.text(st.characters(exclude_categories=["C"]), min_size=1), min_size=1))
def test_unicode_comes_back_as_it_was(lines):
    text = "word\n" + "\n".join(lines)
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert decode(text.encode(encoding), "t.csv") == text


@pytest.mark.parametrize(
    "content",
    [bytes(range(256)), b"\x89PNG\r\n\x1a\n" + b"a" * 99, b"id,x\n" * 99 + b"\0", b"\xff\xfea\0b"],
    ids=["bytes", "picture", "null", "cut short"],
)
def test_what_is_not_text_gets_one_message(content):
    with pytest.raises(InputError, match=r"^t\.csv is not plain text in a known encoding\. Save"):
        decode(content, "t.csv")
