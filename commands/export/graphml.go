package export

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"

	"egsh/engine/dataset"
	"egsh/engine/graph"
)

const graphMLStart = xml.Header + `<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="kind" for="node" attr.name="kind" attr.type="string"/>
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
<graph edgedefault="undirected">
`

// GraphML writes the graph of a dataset's references and words, with each link once.
func GraphML(to io.Writer, g *graph.Graph, d *dataset.Dataset) error {
	w := bufio.NewWriter(to) // It keeps the first error for Flush.
	fmt.Fprint(w, graphMLStart)
	for node := range g.Nodes() {
		var kind, label string
		if node < g.Images {
			kind, label = "image", d.TrainImage(node).ID
		} else {
			kind, label = "word", d.Words[node-g.Images]
		}
		fmt.Fprintf(w, `<node id="n%d"><data key="kind">%s</data><data key="label">`, node, kind)
		_ = xml.EscapeText(w, []byte(label))
		fmt.Fprint(w, "</data></node>\n")
	}
	for node := range g.Nodes() {
		targets, weights := g.Links(node)
		for i, target := range targets {
			if int(target) < node {
				continue
			}
			if _, err := fmt.Fprintf(w, `<edge source="n%d" target="n%d"><data key="weight">%v</data></edge>`+"\n",
				node, target, weights[i]); err != nil {
				return err
			}
		}
	}
	fmt.Fprint(w, "</graph>\n</graphml>\n")
	return w.Flush()
}
