"""Model-written file contents and builders that several test modules share."""

import io
import zipfile

import pandas as pd

from microclust.corpora import Columns, read_catalog, stream_catalog

CLEAN_CSV = 'id,title,description\n007,Crème brûlée,"Sugar, then ""fire"""\n1e5,NA,\n-Ab3x,101,Café à emporter\n'
UNITS = [["007", "Crème brûlée", 'Sugar, then "fire"'], ["1e5", "NA", ""], ["-Ab3x", "101", "Café à emporter"]]
RECORDS = [dict(zip(("id", "title", "description"), row, strict=True)) for row in UNITS]
UNQUOTED_TSV = "id\ttitle\tdescription\n" + "".join("\t".join(row) + "\n" for row in UNITS)


def read_units(*paths, **options):
    return read_catalog(paths, Columns(**options)).units[["id", "title", "description"]].to_numpy().tolist()


TITLES = ["Seasoning a wok", "Phases of the Moon", "Compound interest", "Barre chords", "Lists and slicing", "Comets"]
IDS = [f"vid{number}aBcDeFg" for number in range(6)]


def make_srt(*cues):
    return "".join(f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{cue}\n\n" for n, cue in enumerate(cues))


def read_fields(paths, *fields, **options):
    catalog = read_catalog(paths, Columns(**options))
    streamed = pd.concat([part.units for part in stream_catalog(paths, Columns(**options))], ignore_index=True)
    pd.testing.assert_frame_equal(streamed, catalog.units)
    return catalog.units[list(fields)].to_numpy().tolist()


def make_csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


SRT = (
    "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>Cells</i> aren&#39;t\r\n\r\n2\r\n00:00:02,000 --> 00:00:03,000\r\n42\r\n"
)
VTT = """WEBVTT
Kind: captions

NOTE not spoken

opening
00:01.000 --> 00:02.000 align:start
\x20
<v Ann>Cells<00:00:01.500><c> aren't</c>

NOTE nor
this

00:02.000 --> 00:02.010
Cells aren't

00:02.010 --> 00:03.000
Cells<c.colorE5E5E5> aren't</c>
42
"""
CARTRIDGE = {
    "imsmanifest.xml": """<manifest xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1" xmlns:l="urn:lom">
        <metadata><l:lom><l:general><l:title><l:string>Biology</l:string></l:title></l:general></l:lom></metadata>
        <organizations><organization><item><item><title>Week 1</title>
          <item identifierref="page"><title>Cells</title></item>
          <item identifierref="link"><title>Ions</title></item>
          <item identifierref="talk"><title>Your cells</title></item>
          <item identifierref="outside"><title>Secrets</title></item>
          <item><title>A heading</title></item>
        </item></item></organization></organizations>
        <resources>
          <resource identifier="page" href="wiki/a%20page.html"/>
          <resource identifier="link"><file href="link.xml"/></resource>
          <resource identifier="talk"><file href="talk.xml"/></resource>
          <resource identifier="outside" href="../outside.html"/>
          <resource identifier="unlisted" href="wiki/genes.html"/>
          <resource identifier="draft" href="wiki/draft.html"/>
          <resource identifier="logo" href="logo.png"/>
        </resources></manifest>""",
    "wiki/a page.html": "<title>x</title><style>p{}</style><p>They <b>di</b>vide</p><p>&amp; grow</p>",
    "wiki/genes.html": "<title>Genes</title><p>Inherited</p>",
    "wiki/draft.html": '<title>Draft</title><meta name="workflow_state" content="unpublished">',
    "link.xml": '<webLink xmlns="urn:wl"><title>Ions</title><url href="https://example.org/ions"/></webLink>',
    "talk.xml": "<topic><title>Your cells</title><text>&lt;p&gt;Tell us&lt;/p&gt;</text></topic>",
    "course_settings/canvas_export.txt": "A marker",
}
RSS = """<?xml version="1.0" encoding="{}"?><rss version="2.0" xmlns:c="http://purl.org/rss/1.0/modules/content/">
<channel><title>Classes</title><item><guid isPermaLink="false">007</guid><title>Crème &amp; co</title>
<description>Short</description>
<c:encoded><![CDATA[<p>Sugar, then <i>fire</i></p>]]></c:encoded><link>https://example.org/7</link></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:yt="http://www.youtube.com/xml/schemas/2015"
xmlns:media="http://search.yahoo.com/mrss/"><entry><id>yt:video:007</id><yt:videoId>007</yt:videoId>
<title>Crème &amp; co</title><link rel="alternate" href="https://example.org/7"/>
<media:group><media:description>Sugar, then fire</media:description></media:group></entry></feed>"""


def make_zip(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return file.getvalue()
