// Package published holds the two papers' tables, as printed, to be shown beside our own results.
package published

import (
	_ "embed"
	"encoding/json"
	"sync"
)

// A Table is one table of a paper.
type Table struct {
	Name, Title string
	// Data is how the name of the paper's dataset starts, or empty if any dataset may stand in for it.
	Data       string
	TestImages int
	Metrics    []string
	Rows       []Row
	// Words stands in for Metrics and Rows in a table of word neighbours: each query, then its neighbours.
	Words [][]string
}

// A Row is one published system.
type Row struct {
	Label string
	// Result is the name of the result of ours that goes beside it, if egsh has that system.
	Result string
	Values []*float64 // nil where the paper gives none
}

//go:embed tables.json
var tablesJSON []byte

// Tables returns every table.
var Tables = sync.OnceValue(func() (tables []Table) {
	if err := json.Unmarshal(tablesJSON, &tables); err != nil {
		panic(err)
	}
	return tables
})
