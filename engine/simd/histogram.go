package simd

// Term is one non-zero bin of a histogram. It meets row Bin of a panel that
// holds PanelWidth other histograms, one in each column.
type Term struct {
	Bin   uint32
	Value float32
}

// TermGroup is the number of terms that the kernels take at once.
const TermGroup = 4

// Reciprocals must lie between these for the product of TermGroup sums of two
// to stay within float32.
const (
	LeastReciprocal    = 0x1p-30
	GreatestReciprocal = 0x1p30
)

// Reciprocals replaces each x by min(numerator/|x|, GreatestReciprocal).
func Reciprocals(x []float32, numerator float32) {
	active.reciprocals(x, numerator, GreatestReciprocal)
}

// AddHarmonic adds Σ 1/(term.Value + panel[term.Bin][j]) to each totals[j].
// On reciprocals that is Σ xy/(x+y), the heart of χ², and a group of terms
// shares one division.
//
// Terms come in whole groups, with bins ascending: only the last is checked.
func AddHarmonic(totals *[PanelWidth]float32, panel []float32, terms []Term) {
	checkTerms(panel, terms)
	active.harmonic(totals, panel, terms)
}

// AddMinima adds Σ min(term.Value, panel[term.Bin][j]) to each totals[j].
// Terms are as for AddHarmonic.
func AddMinima(totals *[PanelWidth]float32, panel []float32, terms []Term) {
	checkTerms(panel, terms)
	active.minima(totals, panel, terms)
}

// Remainders sets dst to max(0, offset + x − weight·y).
func Remainders(dst, x, y []float32, offset, weight float32) {
	active.remainders(dst, x[:len(dst)], y[:len(dst)], offset, weight)
}

func checkTerms(panel []float32, terms []Term) {
	if n := len(terms); n == 0 || n%TermGroup != 0 || int(terms[n-1].Bin) >= len(panel)/PanelWidth {
		panic("simd: terms do not fit their panel")
	}
}

func (t Term) row(panel []float32) *[PanelWidth]float32 {
	return (*[PanelWidth]float32)(panel[int(t.Bin)*PanelWidth:])
}

func reciprocalsPortable(x []float32, numerator, limit float32) {
	for i, value := range x {
		x[i] = limit
		if value != 0 {
			x[i] = min(numerator/max(value, -value), limit)
		}
	}
}

func remaindersPortable(dst, x, y []float32, offset, weight float32) {
	for i := range dst {
		dst[i] = max(0, offset+x[i]-weight*y[i])
	}
}

func harmonicPortable(totals *[PanelWidth]float32, panel []float32, terms []Term) {
	var sums [PanelWidth]float32
	for t := terms; len(t) >= TermGroup; t = t[TermGroup:] {
		p, q, r, s := t[0].row(panel), t[1].row(panel), t[2].row(panel), t[3].row(panel)
		for j := range sums {
			a, b, c, d := t[0].Value+p[j], t[1].Value+q[j], t[2].Value+r[j], t[3].Value+s[j]
			ab, cd := a*b, c*d
			sums[j] += ((a+b)*cd + (c+d)*ab) / (ab * cd)
		}
	}
	for j, sum := range sums {
		totals[j] += sum
	}
}

func minimaPortable(totals *[PanelWidth]float32, panel []float32, terms []Term) {
	var sums [PanelWidth]float32
	for _, term := range terms {
		for j, value := range term.row(panel) {
			sums[j] += min(term.Value, value)
		}
	}
	for j, sum := range sums {
		totals[j] += sum
	}
}
