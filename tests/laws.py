"""Laws for tests. The sample is kept apart from real law, so a copy under other ids stands in for real law."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "fixtures" / "sample"
SHARED = ROOT.parent / "shared"
ACT, ORDER, ORDINANCE = "598AC0000000901", "598CO0000000902", "598M60001000903"


def law_xml(law_id):
    (path,) = SAMPLE.glob(f"599{law_id[3:]}_*.xml")
    return path.read_text().replace("令和九十九年", "令和九十八年").replace('Year="99"', 'Year="98"')


def write_law(folder, law_id, xml=None, day="20200401"):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{law_id}_{day}_000000000000000.xml"
    path.write_text(law_xml(law_id) if xml is None else xml)
    return path


def write_family(folder):
    return [write_law(folder, law_id) for law_id in (ACT, ORDER, ORDINANCE)]
