package result

// A Role says what a column is to whatever draws or typesets its table.
type Role string

// The roles. Most columns have none.
const (
	Axis    Role = "axis"    // a setting that a sweep varied
	Context Role = "context" // another fact of how a row was scored, such as its split
	Metric  Role = "metric"
	// These two are hidden, and qualify the last Metric before them.
	Spread Role = "spread" // its standard deviation
	Best   Role = "best"   // whether it is the best of its column
)

// Having returns the places of the columns with a role.
func (t *Table) Having(role Role) (columns []int) {
	for j, column := range t.Columns {
		if column.Role == role {
			columns = append(columns, j)
		}
	}
	return columns
}

// An Estimate is a number with what qualifies it. It is a cell only of what people read:
// data formats give each part a column.
type Estimate struct {
	Value, Spread float64
	HasSpread     bool
	Best          bool
}

// IsBest reports whether a cell is to be shown in bold.
func IsBest(cell any) bool {
	e, _ := cell.(Estimate)
	return e.Best
}

// Qualified returns a row's cell, as an Estimate if the columns after it qualify it.
func (t *Table) Qualified(row []any, column int) any {
	value, isNumber := row[column].(float64)
	if !isNumber || t.Columns[column].Role != Metric {
		return row[column]
	}
	e := Estimate{Value: value}
	for j := column + 1; j < len(row) && (t.Columns[j].Role == Spread || t.Columns[j].Role == Best); j++ {
		if t.Columns[j].Role == Best {
			e.Best = row[j] == true
		} else {
			e.Spread, e.HasSpread = Number(row[j])
		}
	}
	if !e.Best && !e.HasSpread {
		return value
	}
	return e
}
