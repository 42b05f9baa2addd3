"""Law numbers (昭和二十七年運輸省令第七十一号) and e-Gov's 15-character law ids."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from legaldb.numerals import NUMERAL, to_int, to_num

LAW_ID = r"[1-5]\d\d(?:CONSTITUTION|(?:AC|CO|IO|DF|DT|DH)\d{10}|M[1-6][0-9A-F]{10}|R[0-9A-Z]{3}\d{8})"
SAMPLE_IDS = frozenset({"599AC0000000901", "599CO0000000902", "599M60001000903"})

_ERAS = {"明治": (1, 1867), "大正": (2, 1911), "昭和": (3, 1925), "平成": (4, 1988), "令和": (5, 2018)}
_NUMBER = re.compile(
    rf"(?P<era>{'|'.join(_ERAS)})(?P<year>元|{NUMERAL})年(?:(?P<month>{NUMERAL})月(?P<day>{NUMERAL})日)?"
    rf"(?P<issuer>[^（）。第]{{0,200}}?(?:法律|令|規則|規程|布告|達|告示|決定|憲法))"
    rf"(?:第(?P<serial>{NUMERAL})号|(?P<series>{NUMERAL}(?:―{NUMERAL})+)|$)"
)
_TYPE_CODES = {"法律": "AC", "政令": "CO", "勅令": "IO"}
# An ordinance's id has one bit for each issuing body, lowest first; the bodies changed in January 2001.
_BODIES = {
    5: "法務府 総理府 経済安定本部 自治省 法務省 外務省 大蔵省 文部省 厚生省 農林水産省 通商産業省 運輸省 郵政省 "
    "労働省 建設省 物価庁 農林省 電気通信省 中央省庁等改革推進本部 電波監理委員会 中央労働委員会 公正取引委員会 "
    "国家公安委員会 公害等調整委員会 公安審査委員会",
    6: "内閣官房 内閣府 復興庁 総務省 法務省 外務省 財務省 文部科学省 厚生労働省 農林水産省 経済産業省 国土交通省 "
    "環境省 防衛省 デジタル庁 - - 個人情報保護委員会 運輸安全委員会 原子力規制委員会 中央労働委員会 公正取引委員会 "
    "国家公安委員会 公害等調整委員会 公安審査委員会 カジノ管理委員会",
}


class LawNumber(NamedTuple):
    era: int
    year: int
    issuer: str  # 法律, 政令, 内閣府・財務省令, 人事院規則
    serial: str
    promulgated: date  # New Year's Day where the number carries no date

    @property
    def key(self) -> str:
        """The same for every spelling of one number, with or without its date."""
        return f"{self.era}{self.year:02}{self.issuer}{self.serial}"

    @property
    def supplement_path(self) -> str:
        """Where the supplementary provision of this amending law stands in the laws that it amended."""
        return f"s{self.era}{self.year:02}_{_TYPE_CODES.get(self.issuer, 'M')}{self.serial}"

    def likely_id(self) -> str | None:
        """The id, supposing a cabinet bill; the number does not say who introduced an act."""
        if not self.serial.isdecimal() or int(self.serial) > 999 or self.year > 99:
            return None
        if self.issuer in _TYPE_CODES:
            middle = _TYPE_CODES[self.issuer] + "0" * 7
        else:
            period = 6 if self.promulgated.year > 2000 else 5
            bits = sum(1 << bit for bit, body in enumerate(_BODIES[period].split()) if body in self.issuer)
            if not bits:
                return None
            middle = f"M{period}{bits:07X}"
        return f"{self.era}{self.year:02}{middle}{int(self.serial):03}"


@lru_cache(maxsize=1 << 16)
def parse_law_number(text: str) -> LawNumber | None:
    found = _NUMBER.match(text)
    if not found:
        return None
    era, base = _ERAS[found["era"]]
    year = to_int(found["year"])
    try:
        day = date(base + year, to_int(found["month"] or "1"), to_int(found["day"] or "1"))
    except (ValueError, OverflowError):
        return None
    issuer = found["issuer"].replace("、", "・").replace("令・", "・")
    return LawNumber(era, year, issuer, to_num(found["serial"] or found["series"] or ""), day)


def parse_law_key(key: str) -> LawNumber | None:
    """The reverse of `LawNumber.key`."""
    found = re.fullmatch(r"([1-5])(\d\d)([^\x00-\x7f]+)([\d_]*)", key)
    return LawNumber(int(found[1]), int(found[2]), found[3], found[4], date.min) if found else None


def instrument_class(law_id: str) -> str:
    """`act`, `cabinet` (政令 and the 勅令 before them) or `ministerial` (ordinances and rules)."""
    code = law_id[3:5]
    if code == "AC" or law_id.endswith("CONSTITUTION"):
        return "act"
    return "cabinet" if code in ("CO", "IO", "DF", "DT", "DH") else "ministerial"


def year_of(law_id: str) -> int:
    """The year of promulgation, by the Western calendar."""
    return dict(_ERAS.values())[int(law_id[0])] + int(law_id[1:3])
