"""Readers of the graph formats that networkx parses: GraphML, GEXF, GML and node-link JSON."""

import io
import re
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import networkx as nx

from statecodes.errors import InputError
from statecodes.spaces.graphs import TWO_WAY, WAYS, graph_to_space
from statecodes.spaces.request import Request
from statecodes.spaces.space import MAX_STATES, Space, check_size

_GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"
_TYPES = ("boolean", "int", "integer", "long", "float", "double", "string")
_GEXF = "{http://www.gexf.net/1.2draft}"
_GEXF_VIZ = "{http://www.gexf.net/1.2draft/viz}"
_FAULTS = (
    *(AttributeError, IndexError, KeyError, RecursionError, TypeError, ValueError),
    *(ElementTree.ParseError, nx.NetworkXError),
)


def networkx_space(graph: nx.Graph, request: Request, format: str = "networkx") -> Space:
    request.check_fits(format)
    request.graphs.append(graph)
    space = graph_to_space(
        graph,
        weight=request.weight,
        cost=request.cost,
        min_count=request.min_count,
        unweighted=request.unweighted,
        two_way=request.directed is False,
        name=request.name,
    )
    facts = {"format": format, "columns": {}, **space.facts}
    return replace(space, notes=(*request.notes, *space.notes), facts=facts)


def graph_file_space(content: Any, format: str, request: Request) -> Space:
    """`content` is the file's text, or for node-link data the parsed JSON."""
    title, parse = _PARSERS[format]
    if isinstance(content, str) and (count := len(re.findall(r"\bnode\s", content))) > MAX_STATES:
        check_size(count, request.name)
    try:
        with warnings.catch_warnings(action="ignore"):  # about attributes that are not used here
            graph = parse(content, request)
    except InputError:
        raise
    except _FAULTS as error:
        raise request.fault(f"not valid {title} ({' '.join(str(error).split())}).") from None
    defaults = graph.graph.pop("edge_default", {})
    for *_, edge in graph.edges(data=True) if defaults and isinstance(defaults, dict) else ():
        edge.update({**defaults, **edge})
    for node in graph.nodes.values():
        viz = node.get("viz")
        for holder in (node, node.get("graphics"), isinstance(viz, dict) and viz.get("position")):
            if isinstance(holder, dict) and "x" in holder and "y" in holder:
                node.setdefault("pos", (holder["x"], holder["y"]))
    return networkx_space(graph, request, format)


def _relabelled(graph: nx.Graph) -> nx.Graph:
    """Name the states by their labels or names, if each has its own."""
    for key in ("label", "name"):
        labels = {state: str(label) for state, label in graph.nodes(data=key) if label is not None}
        if len(set(labels.values())) == len(graph):
            return nx.relabel_nodes(graph, labels)
    return graph


def _put_edges(parent: ElementTree.Element, edges: list[tuple[ElementTree.Element, bool]]) -> None:
    """Add edges, each one-way or not, under ids that tell `_mark_two_way` which they were.

    networkx reads no mixed graph, and of parallel edges that share an id it keeps the last.
    """
    for number, (edge, directed) in enumerate(edges):
        if not {"source", "target"} <= edge.attrib.keys():
            raise ValueError("an edge lacks its source or its target")
        edge.set("id", f"{'arc' if directed else 'edge'} {number}")
        parent.append(edge)


def _mark_two_way(edges: Iterable[tuple[str, dict[str, Any]]]) -> None:
    for id, edge in edges:
        if id.startswith("edge"):
            edge[TWO_WAY] = True


def _graphml(text: str, request: Request) -> nx.Graph:
    """networkx reads neither nested nor mixed graphs, so it is given one flat graph."""
    root = ElementTree.fromstring(text.strip())
    if (kind := root.tag.rpartition("}")[2]) != "graphml":
        known = {"osm": "OpenStreetMap's XML", "svg": "an SVG drawing", "graph": "XGMML"}
        name = known.get(kind, f"XML of the kind <{kind}>")
        raise request.fault(f"is {name}, which is not read. Of XML, GraphML and GEXF are.")
    for element in root.iter():
        element.tag = element.tag if element.tag[0] == "{" else _GRAPHML + element.tag
    for key in root.iter(_GRAPHML + "key"):
        if key.get("attr.type", "string") not in _TYPES:
            key.set("attr.type", "string")
        if key.get("for", "all") == "all":
            key.set("for", "edge")  # or networkx loses its default
        key.set("attr.name", key.get("attr.name", key.get("id", "")))
    graphs = root.findall(_GRAPHML + "graph")
    if len(graphs) != 1:
        raise request.fault(f"holds {len(graphs)} graphs, where one is needed.")
    top = graphs[0]
    nodes, edges = list(top.iter(_GRAPHML + "node")), []
    for part in top.iter(_GRAPHML + "graph"):
        default = str(part.get("edgedefault") == "directed").lower()
        for edge in part.findall(_GRAPHML + "edge"):
            edges.append((edge, edge.attrib.pop("directed", default) in ("true", "1")))
    joined = {edge.get(end) for edge, _ in edges for end in ("source", "target")}
    groups = set()
    for node in nodes:
        node.attrib.pop("yfiles.foldertype", None)
        for inner in node.findall(_GRAPHML + "graph"):
            node.remove(inner)
            groups.add(node)
    if groups:
        request.note(
            "assumed",
            f"Took {len(groups)} of the nodes as groups of states. A group is a state itself only "
            "if an edge names it.",
        )
    kept = [node for node in nodes if node not in groups or node.get("id") in joined]
    top[:] = [*(part for part in top if not part.tag.endswith(("}node", "}edge"))), *kept]
    top.set("edgedefault", "directed")
    _put_edges(top, edges)
    graph = nx.read_graphml(io.BytesIO(ElementTree.tostring(root)), force_multigraph=True)
    _mark_two_way(each[2:] for each in graph.edges(keys=True, data=True))
    return _relabelled(graph) if all(re.fullmatch(r"n\d+(::n\d+)*", s) for s in graph) else graph


def _gexf(text: str, request: Request) -> nx.Graph:
    """networkx knows few of the namespaces, types and forms of time that Gephi writes."""
    root = ElementTree.fromstring(text.strip())
    for element in root.iter():
        namespace, _, tag = element.tag.rpartition("}")
        element.tag = (_GEXF_VIZ if "viz" in namespace else _GEXF) + tag
        if tag == "attribute" and element.get("type") not in set(_TYPES) - {"int"}:
            element.set("type", "string")
    for top in root.findall(_GEXF + "graph"):
        if top.get("mode") == "dynamic":
            request.note("unused", "Left out the times: every edge is always there.")
        default, edges = top.get("defaultedgetype"), []
        for part in top.findall(_GEXF + "edges"):
            edges += [(edge, edge.attrib.pop("type", default) == "directed") for edge in part]
            top.remove(part)
        _put_edges(ElementTree.SubElement(top, _GEXF + "edges"), edges)
        top.attrib = {"defaultedgetype": "directed", "timeformat": "string"}
    graph = nx.read_gexf(io.BytesIO(ElementTree.tostring(root)))
    _mark_two_way((edge["id"], edge) for *_, edge in graph.edges(data=True))
    weighted = any("weight" in edge for *_, edge in graph.edges(data=True))
    if weighted or "weight" in (request.weight, request.cost):
        graph.graph["edge_default"].setdefault("weight", 1.0)  # which Gephi does not write out
    return _relabelled(graph)


def _gml(text: str, request: Request) -> nx.Graph:
    # Published files often repeat an edge without declaring a multigraph.
    text = re.sub(
        r"\bgraph\s*\[", r"\g<0> multigraph 1 ", re.sub(r"\bmultigraph\s+\d", "", text), count=1
    )
    # networkx would read 1e-05, which igraph writes, as the number 1 and an attribute e.
    text = re.sub(
        r'"[^"]*"|(?<![\w.])(\d+)(?=[eE][-+]?\d)', lambda at: at[0] + ".0" * bool(at[1]), text
    )
    graph = nx.parse_gml(text, label=None)
    if not graph.is_directed() and any(WAYS & edge.keys() for *_, edge in graph.edges(data=True)):
        graph = nx.parse_gml(text.replace("multigraph 1", "multigraph 1 directed 1", 1), label=None)
        nx.set_edge_attributes(graph, True, TWO_WAY)
    return _relabelled(graph)


def _node_link(data: Any, request: Request) -> nx.Graph:
    key = "links" if "links" in data else "edges"
    nodes, links = data["nodes"], data[key]
    named = {str(node["id"]) for node in nodes if "id" in node}
    for link in links:
        for end in ("source", "target"):
            if named and str(link[end]) not in named:
                raise request.fault(f"an edge names the node {link[end]!r}, which is not listed.")
    mark = {} if data.get("directed", request.directed) else {TWO_WAY: True}
    links = [{**link, **mark, "key": n} for n, link in enumerate(links)]  # keys may repeat
    data = {**data, "directed": True, "multigraph": True, key: links}
    graph = nx.node_link_graph(data, edges=key)
    if len(graph) != len(nodes):
        raise request.fault("its edges do not name the nodes as the list of nodes does.")
    return graph if named else _relabelled(graph)


_PARSERS: dict[str, tuple[str, Callable[[Any, Request], nx.Graph]]] = {
    "graphml": ("GraphML", _graphml),
    "gexf": ("GEXF", _gexf),
    "gml": ("GML", _gml),
    "node_link": ("node-link JSON", _node_link),
}
