"""Small valid inputs that between them use most of each format."""

from dataclasses import fields

import numpy as np
from kit import line, ring
from pens import PEN, SCREEN, Script, evemu, evtest, libinput, raw32, raw64
from pens import line as row

from pensrv_recognizer import model
from pensrv_recognizer.symbols import domain, temporal

RING = ring(points=12) | {"t": list(range(12)), "p": [0.5] * 12, "zoom": 2, "meta": {"color": "#c92a2a", "width": 3}}
LINE = line(150, 100, 300, 100, 4)
OBJECT = {"strokes": [0, 1], "label": "circle", "spans": [[1, 0, 2]], "also": ["ellipse"], "from": 0}
SKETCH = {"id": "a", "writer": 1, "strokes": [RING, LINE], "objects": [OBJECT]}
DOODLE = {"key_id": "1", "word": "sun", "drawing": [[RING["x"], RING["y"], RING["t"]], [LINE["x"], LINE["y"]]]}
FREEHAND = {"type": "freedraw", "x": 5, "y": 9, "angle": 0.3, "points": [[0, 0], [9, 4], [30, 2]], "pressures": [0.5]}
SCENE = {"type": "excalidraw", "elements": [FREEHAND | {"strokeColor": "#f00", "strokeWidth": 2, "opacity": 50}]}
CLAIM = {"group": "g", "label": "wire", "first": 0, "last": 2, "domain": "circuit"}
EVENTS = [
    {"type": "ink", "stroke": "a", **RING, "at": 0, "end": True},
    {"type": "cancel", "stroke": "b"},
    {"type": "transform", "strokes": ["a"], "matrix": [1, 0, 0, 1, 5, 5], "ref": 1},
    {"type": "correct", "strokes": ["a"], "label": "wire", "symbol": True, "spans": [["a", 0, 3]]},
    {"type": "teach", "strokes": ["a"], "label": "sun"},
    {"type": "configure", "labels": ["line"], "domain": "logic", "tidy": False, "profile": None},
    {
        "type": "put",
        "strokes": [LINE | {"id": "c", "claims": [CLAIM]}],
        "examples": [{"label": "x", "strokes": [LINE]}],
    },
    {"type": "erase", "strokes": ["a"], "ref": "r"},
    {"type": "undo"},
]
HELLO = {"type": "hello", "token": "t", "client": "c", "ink": True}

NOTEBOOK = b"""<?xml version="1.0" encoding="UTF-8"?>
<xournal><page width="595" height="842"><layer>
<stroke tool="pen" color="#ff000080" width="1.4 0.7 0.9">10 10 20 15 30 40</stroke>
<text>typed</text>
</layer></page><page height="842"><layer>
<stroke color="black" width="2">5 5 50 50</stroke>
</layer></page></xournal>"""

INKML = b"""<ink xmlns="http://www.w3.org/2003/InkML">
<definitions>
<context xml:id="c"><inkSource xml:id="s"><traceFormat>
<channel name="X" type="integer" units="cm"/>
<channel name="Y" type="integer" units="cm" orientation="-ve"/>
<channel name="T" units="ms"/>
<intermittentChannels><channel name="F" min="0" max="255" default="9"/></intermittentChannels>
</traceFormat><channelProperties>
<channelProperty channel="X" name="resolution" value="1000" units="1/cm"/>
<channelProperty channel="Y" name="resolution" value="1000" units="1/cm"/>
</channelProperties></inkSource>
<canvasTransform><mapping type="affine"><matrix>2 0 5, 0 2 7, 0 0 1</matrix></mapping></canvasTransform>
</context>
<context xml:id="d" contextRef="#c" brushRef="#b"/>
<brush xml:id="b"><brushProperty name="width" value="0.1" units="cm"/>
<brushProperty name="color" value="#00FF00"/><brushProperty name="transparency" value="127"/></brush>
</definitions>
<trace xml:id="t" contextRef="#d" continuation="begin">100 200 0 50, '30'40'8'1, "1"-2"0 ?, * * * *</trace>
<trace contextRef="#d" continuation="end" priorRef="#t">300 400 40, 350 900 48</trace>
<traceGroup xml:id="g" contextRef="#c"><annotation type="truth">line</annotation>
<trace xml:id="u" timeOffset="90">0 0 0, 500 0 8, 900 0 16</trace>
<traceView traceDataRef="#t" from="2" to="3"/>
</traceGroup>
<traceView traceDataRef="#g" from="1:2" to="2"><annotation type="type">Word</annotation></traceView>
</ink>"""
PLAIN_INKML = b"<ink>\n<trace>0 80, 50 0, 100 80</trace>\n<trace>1.5 2, 9 7</trace>\n</ink>"


def captures():
    across, down = row(points=4), row(3000, 100, 3000, 2100, 4)
    pen = Script().stroke(across).press(down).drop().frame(button1=1).stroke(down, "rubber").events
    touch = Script().swipe(across).frame(slot=1).swipe(down, id=2).frame(id=-1).frame(slot=0, id=-1).events
    written = [write(*each) for write in (evemu, evtest, raw32, raw64) for each in ((pen, PEN), (touch, SCREEN))]
    return [*written, libinput(touch, SCREEN, (pen, PEN))]


def models():
    return [dict(np.load(model.SHIPPED))]


def domains():
    """A shipped one, and one of the temporal method in which all is equally likely."""
    shipped = dict(np.load(domain.SHIPPED / "circuit.npz"))
    count, size = len(shipped["labels"]), temporal.MEASURES
    gaussians = (count, temporal.STATES, temporal.MIXTURES)
    states = gaussians[:2]
    shapes = (count,), (count, count), states, (*states, states[1]), states, gaussians, (*gaussians, size)
    arrays = [np.full(shape, 1 / shape[-1]) for shape in shapes]
    arrays += [np.tile(np.eye(size), (*gaussians, 1, 1)), np.full(gaussians, 0.5)]
    about = {name: shipped[name] for name in ("domain_format", "labels", "loose", "unit", "calibrations")}
    names = [field.name for field in fields(temporal.Temporal)[1:]]
    return [shipped, about | {"method": np.array("temporal")} | dict(zip(names, arrays, strict=True))]
