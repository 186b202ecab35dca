package scene

import "slices"

// A plan lists what is in a scene: always the sky and one kind of ground or water.
type plan []string

func (p plan) has(word string) bool { return slices.Contains(p, word) }

// odds are alternatives, of which at most one is taken.
type odds []struct {
	word   string
	chance float64
}

var (
	grounds = odds{{"sea", 0.26}, {"lake", 0.2}, {"field", 0.3}, {"desert", 0.12}, {"snow", 1}}
	hours   = odds{{"sunset", 0.2}, {"night", 0.13}}
	fliers  = odds{{"birds", 0.11}, {"plane", 0.06}, {"balloon", 0.05}}

	// companions says what else each thing may bring.
	companions = map[string][]odds{
		"sunset": {{{"sun", 0.6}}},
		"night":  {{{"moon", 0.6}}, {{"stars", 0.6}}},
		"sea": {
			{{"city", 0.17}, {"hills", 0.15}, {"mountains", 0.1}}, {{"beach", 0.4}, {"lighthouse", 0.2}},
			{{"boats", 0.45}},
		},
		"beach": {{{"palms", 0.55}}},
		"lake": {
			{{"mountains", 0.42}, {"city", 0.33}, {"hills", 1}}, {{"forest", 0.45}},
			{{"bridge", 0.25}, {"boats", 0.25}},
		},
		"field": {
			{{"hills", 0.4}, {"mountains", 0.25}, {"city", 0.08}}, {{"trees", 0.5}, {"forest", 0.25}},
			{{"house", 0.22}, {"windmill", 0.1}}, {{"flowers", 0.35}, {"road", 0.17}, {"sheep", 0.15}},
		},
		"desert": {{{"pyramids", 0.25}, {"mountains", 0.25}}, {{"cactus", 0.4}, {"palms", 0.15}}, {{"road", 0.15}}},
		"snow":   {{{"mountains", 0.6}, {"hills", 0.2}}, {{"trees", 0.5}, {"forest", 0.3}}, {{"house", 0.3}}},
	}
)

func newPlan(seed uint64) plan {
	random := newDice(seed, planStream)
	p := plan{"sky"}
	p.add(random, grounds, hours, odds{{"clouds", 0.45}})
	if p.has("night") {
		return p
	}
	p.add(random, fliers)
	if !p.has("sunset") && !p.has("desert") {
		p.add(random, odds{{"rainbow", 0.04}, {"sun", 0.06}})
	}
	if (p.has("trees") || p.has("forest")) && !p.has("snow") {
		p.add(random, odds{{"autumn", 0.3}})
	}
	return p
}

func (p *plan) add(random dice, choices ...odds) {
	for _, alternatives := range choices {
		roll := random.Float64()
		for _, a := range alternatives {
			if roll -= a.chance; roll < 0 {
				*p = append(*p, a.word)
				p.add(random, companions[a.word]...)
				break
			}
		}
	}
}
