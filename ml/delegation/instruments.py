"""Which laws a keyword such as 国土交通省令 can mean, under the ministries' present and former names."""

import re
from enum import IntEnum
from functools import lru_cache

from legaldb.law_numbers import instrument_class

# Each former body, and those that make its ordinances today.
_SUCCESSORS = {
    "総理府": "内閣府 総務省 環境省 防衛省 国土交通省 文部科学省 原子力規制委員会 内閣官房 国家公安委員会",
    "総理庁": "内閣府 総務省",
    "大蔵省": "財務省 内閣府",
    "文部省": "文部科学省",
    "文化財保護委員会": "文部科学省",
    "厚生省": "厚生労働省 環境省",
    "労働省": "厚生労働省",
    "農林省": "農林水産省",
    "農商務省": "農林水産省 経済産業省",
    "通商産業省": "経済産業省 原子力規制委員会",
    "商工省": "経済産業省",
    "運輸省": "国土交通省",
    "運輸通信省": "国土交通省 総務省",
    "鉄道省": "国土交通省",
    "建設省": "国土交通省",
    "郵政省": "総務省",
    "逓信省": "総務省 国土交通省",
    "電波監理委員会": "総務省",
    "自治省": "総務省",
    "内務省": "総務省 国土交通省 厚生労働省",
    "司法省": "法務省",
    "法務府": "法務省",
    "法務庁": "法務省",
    "特定個人情報保護委員会": "個人情報保護委員会",
    "土地調整委員会": "公害等調整委員会",
    "金融再生委員会": "内閣府",
    "首都圏整備委員会": "国土交通省",
}
_MINISTRIES = (
    "内閣官房 内閣府 デジタル庁 復興庁 総務省 法務省 外務省 財務省 文部科学省 厚生労働省 農林水産省 "
    "経済産業省 国土交通省 環境省 防衛省 海上保安庁"
)
_RULE_MAKERS = (
    "人事院 会計検査院 最高裁判所 公正取引委員会 国家公安委員会 個人情報保護委員会 カジノ管理委員会 公害等調整委員会 "
    "公安審査委員会 中央労働委員会 運輸安全委員会 原子力規制委員会 日本学術会議"
)
_ALL = sorted({*_SUCCESSORS, *_MINISTRIES.split(), *_RULE_MAKERS.split()}, key=lambda name: (-len(name), name))
_BODY = re.compile("|".join(_ALL))
MINISTRY = "|".join(name for name in _ALL if name.endswith(("省", "府", "庁", "房")))
RULE_MAKER = "|".join(name for name in _ALL if not name.endswith(("省", "府", "庁", "房")))


class Fit(IntEnum):
    NO = 0
    OTHER_BODY = 1  # powers move between ministries, so this is unlikely rather than impossible
    ANY_BODY = 2  # the keyword names none: 主務省令, 命令
    SOME_BODIES = 3
    SUCCESSOR = 4
    EXACT = 5


def wanted_class(keyword: str) -> str | None:
    """The class of law that a keyword asks for; 命令 and hand-marked words may be either."""
    if keyword.endswith(("政令", "勅令")):
        return "cabinet"
    return "ministerial" if keyword.endswith(("省令", "府令", "庁令", "房令", "規則")) else None


@lru_cache(maxsize=1 << 12)
def _bodies(name: str) -> tuple[frozenset[str], frozenset[str]]:
    named = frozenset(_BODY.findall(name))
    return named, frozenset(today for body in named for today in _SUCCESSORS.get(body, body).split())


def fit(keyword: str, law_id: str, law_number: str) -> Fit:
    actual, wanted = instrument_class(law_id), wanted_class(keyword)
    if actual == "act" or wanted not in (None, actual):
        return Fit.NO
    if wanted == "cabinet":
        return Fit.EXACT
    (asked, asked_today), (issuers, issuers_today) = _bodies(keyword), _bodies(law_number)
    if not asked:
        return Fit.ANY_BODY
    if asked == issuers:
        return Fit.EXACT
    if asked_today & issuers_today:
        whole = len(asked) == len(issuers) and (asked_today <= issuers_today or issuers_today <= asked_today)
        return Fit.SUCCESSOR if whole else Fit.SOME_BODIES
    return Fit.NO if keyword.endswith("規則") and "原子力" not in keyword else Fit.OTHER_BODY
