"""ELAN's EAF files."""

from urllib.parse import unquote
from xml.etree.ElementTree import Element

from avp.annotations.events import Annotation, Event, Link
from avp.annotations.xml import read_xml
from avp.errors import BadFileError

MAX_NESTING = 100


def read_elan(path: str) -> Annotation:
    root = read_xml(path)
    if root.tag != "ANNOTATION_DOCUMENT":
        raise BadFileError(path, "it is XML, but not an ELAN document")
    try:
        return _read(root)
    except KeyError as error:
        raise BadFileError(path, f"it is damaged: it needs {error}, which it lacks") from None
    except ValueError as error:
        raise BadFileError(path, f"it is damaged: {error}") from None


def _read(root: Element) -> Annotation:
    media = root.findall("HEADER/MEDIA_DESCRIPTOR")
    origins = [float(found.get("TIME_ORIGIN") or 0) for found in media] or [0.0]
    links = tuple(
        Link(_paths(found), (origin - origins[0]) / 1000)
        for found, origin in zip(media, origins, strict=False)
    )
    times = _slot_times(root)
    by_id = {found.attrib["ANNOTATION_ID"]: found for found in root.iterfind("TIER/ANNOTATION/*")}
    events, tiers = [], []
    for tier in root.iterfind("TIER"):
        tiers.append(tier.attrib["TIER_ID"])
        participant = tier.get("PARTICIPANT", "").strip()
        for annotation in tier.iterfind("ANNOTATION/*"):
            slots = _slots(_aligned(annotation, by_id))
            start, end = ((times[slot] + origins[0]) / 1000 for slot in slots)
            label = annotation.findtext("ANNOTATION_VALUE", "").strip()
            events.append(Event(start, end, label, tiers[-1], participant))
    return Annotation(events, tiers, links)


def _paths(media: Element) -> tuple[str, ...]:
    paths = []
    for url in filter(None, (media.get("RELATIVE_MEDIA_URL"), media.get("MEDIA_URL"))):
        path = url.replace("\\", "/").removeprefix("file:").removeprefix("//")
        path = path[1:] if path[2:3] == ":" or path.startswith(("/./", "/../")) else path
        # ELAN writes spaces as they are, and other tools as %20.
        paths += [path, unquote(path)]
    return tuple(dict.fromkeys(paths))


def _slots(annotation: Element) -> tuple[str, str]:
    return annotation.attrib["TIME_SLOT_REF1"], annotation.attrib["TIME_SLOT_REF2"]


def _aligned(annotation: Element, by_id: dict[str, Element]) -> Element:
    """An annotation on a reference tier has the span of its nearest ancestor with times."""
    for _ in range(MAX_NESTING):
        if annotation.tag != "REF_ANNOTATION":
            return annotation
        annotation = by_id[annotation.attrib["ANNOTATION_REF"]]
    raise ValueError(f"its references form a loop or pass the limit of {MAX_NESTING} levels")


def _slot_times(root: Element) -> dict[str, float]:
    """Milliseconds by slot. Slots without a time share their stretch equally, as ELAN draws it."""
    times = {
        slot.attrib["TIME_SLOT_ID"]: float(value)
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    tiers = [dict(map(_slots, t.iter("ALIGNABLE_ANNOTATION"))) for t in root.iterfind("TIER")]
    # A subdivision of a subdivision can be placed only after its parent.
    for _ in range(MAX_NESTING):
        known = len(times)
        for following in tiers:
            for first in [slot for slot in following if slot in times]:
                chain = [following[first]]
                while chain[-1] not in times and chain[-1] in following:
                    chain.append(following[chain[-1]])
                    if len(chain) > len(following):
                        raise ValueError("its time slots form a loop")
                if chain[-1] in times:
                    step = (times[chain[-1]] - times[first]) / len(chain)
                    times.update({s: times[first] + step * n for n, s in enumerate(chain[:-1], 1)})
        if len(times) == known:
            break
    return times
