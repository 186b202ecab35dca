// Package archive saves a session in one file, and opens it again.
//
// The file is a zip of session.json and NPY arrays, which docs/saving.md
// describes. What one release saves, every later release opens. So the types
// here are the format: they share nothing with the engine's own, a field is
// never renamed or given a new meaning, and a change that an earlier release
// would misread takes a new Version and a new file in testdata.
package archive

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"egsh/commands/result"
)

// Version is the newest form of the file, and the one that Save writes.
const Version = 2

const (
	formatName = "egsh session"
	indexName  = "session.json"
)

// A header is the part of the index that every version has.
type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Release string `json:"release"`
}

// An arrayName is the name of an NPY member of the zip.
type arrayName = string

type index struct {
	header
	Objects []object `json:"objects"`
	// Chosen and Current give, by kind, the objects that the user chose, and those in use, defaults included.
	Chosen            map[string]int    `json:"chosen"`
	Current           map[string]int    `json:"current"`
	DefaultProjection string            `json:"default_projection"`
	Results           []outcome         `json:"results"`
	Tables            []table           `json:"tables"`
	Code              []code            `json:"go"`
	Versions          map[string]string `json:"go_versions,omitempty"`
	Features          []extracted       `json:"features"`
	// Cache only saves time. A record whose key a release no longer asks for is computed again from Features.
	Cache map[string]map[string]arrayName `json:"cache"`
}

type object struct {
	ID        int                `json:"id"`
	Name      string             `json:"name"`
	Kind      string             `json:"kind"`
	Input     int                `json:"input,omitempty"`
	Named     bool               `json:"named,omitempty"`
	Defaulted bool               `json:"defaulted,omitempty"`
	Method    string             `json:"method"`
	Args      []string           `json:"args,omitempty"`
	Settings  map[string]string  `json:"settings"`
	Links     []link             `json:"links,omitempty"`
	Imported  []imported         `json:"imported,omitempty"`
	Weights   map[string]weights `json:"weights,omitempty"`
	Data      *data              `json:"data,omitempty"`

	// Since version 2. Data has every edit applied, and Unedited is what undo starts from.
	Edits     []tagEdit `json:"edits,omitempty"`
	Inherited int       `json:"inherited_edits,omitempty"`
	Unedited  *data     `json:"unedited,omitempty"`
}

type tagEdit struct {
	Statements []statement `json:"statements,omitempty"`
	Origin     string      `json:"origin"`
	Others     string      `json:"others,omitempty"`
	From       []string    `json:"rename,omitempty"`
	To         string      `json:"to,omitempty"`
}

type statement struct {
	Image   string   `json:"image"`
	Present []string `json:"present,omitempty"`
	Absent  []string `json:"absent,omitempty"`
	Unknown []string `json:"unknown,omitempty"`
}

type link struct {
	A      end     `json:"a"`
	B      end     `json:"b"`
	Weight float64 `json:"weight"`
}

type end struct {
	Word  string `json:"word,omitempty"`
	Image string `json:"image,omitempty"`
}

type matrix struct {
	Name        string    `json:"name"`
	Values      arrayName `json:"values"`
	Standardise string    `json:"standardise,omitempty"`
	Copies      [][]int   `json:"copies,omitempty"`
}

type imported struct {
	matrix
	Dataset  int               `json:"dataset"` // whose images the rows are, or 0 if it is gone
	Path     string            `json:"path"`
	Settings map[string]string `json:"settings"`
}

type data struct {
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Words       []string  `json:"words"`
	Images      []image   `json:"images"`
	Tags        [][]int32 `json:"tags"`
	Truth       [][]int32 `json:"truth"`
	Judged      []int32   `json:"judged"`
	Train       []int     `json:"train"`
	Test        []int     `json:"test"`
	Features    []matrix  `json:"features,omitempty"`

	// Since version 2. A row in neither Train nor Test is untagged.
	Coverage  []coverage `json:"coverage,omitempty"`
	Unjudged  []int      `json:"unjudged,omitempty"`
	Copies    [][]int    `json:"copies,omitempty"`
	Published bool       `json:"published,omitempty"`
	Additions []int      `json:"additions,omitempty"`

	// Version 1 kept added photos apart from the others.
	Added     []image   `json:"added,omitempty"`
	AddedTags [][]int32 `json:"added_tags,omitempty"`
}

type coverage struct {
	Absent  []int32 `json:"absent,omitempty"`
	Unknown []int32 `json:"unknown,omitempty"`
	Partial bool    `json:"partial,omitempty"`

	User      []int32 `json:"by_user,omitempty"`
	Model     []int32 `json:"by_model,omitempty"`
	Rest      string  `json:"rest_by,omitempty"`
	Confirmed []int32 `json:"confirmed,omitempty"`
}

type image struct {
	ID    string `json:"id"`
	Path  string `json:"path,omitempty"`
	Scene uint64 `json:"scene,omitempty"`
	Hash  string `json:"hash,omitempty"`

	// Since version 2. A file's name need not be UTF-8, as JSON's text must; then these hold its bytes.
	IDBytes   []byte `json:"id_bytes,omitempty"`
	PathBytes []byte `json:"path_bytes,omitempty"`
}

type outcome struct {
	Name    string    `json:"name"`
	Split   string    `json:"split"`
	N       int       `json:"n"`
	Folds   int       `json:"folds"`
	Seed    int       `json:"seed"`
	Setup   []field   `json:"setup"`
	Metrics []measure `json:"metrics"`
	Millis  float64   `json:"ms,omitempty"`
	Parts   []part    `json:"parts"`

	// Since version 2. N is then 0 for no limit. Version 1 gave every tie to the first word.
	Min        float64 `json:"min,omitempty"`
	LearnedMin bool    `json:"learned_min,omitempty"`
	RandomTies bool    `json:"random_ties,omitempty"`
}

type field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type measure struct {
	Name  string `json:"name"`
	Value number `json:"value"`
	Extra bool   `json:"extra,omitempty"`
}

// A part is the test split, or one validation fold.
type part struct {
	IDs    []string  `json:"ids"`
	Words  []string  `json:"words"`
	Scores arrayName `json:"scores"`
	Truth  [][]int32 `json:"truth"`
	Judged []int32   `json:"judged"`

	// Since version 2.
	IDBytes       map[int][]byte `json:"id_bytes,omitempty"` // by place, as for an image
	Seeds         []string       `json:"tie_seeds,omitempty"`
	Coverage      []coverage     `json:"coverage,omitempty"`
	Counts        []int          `json:"training_counts,omitempty"`
	Probabilities arrayName      `json:"probabilities,omitempty"`
	Thresholds    []float32      `json:"thresholds,omitempty"`
	ByProbability bool           `json:"by_probability,omitempty"`
}

type table struct {
	Name    string   `json:"name,omitempty"`
	Verb    string   `json:"command"`
	Title   string   `json:"title,omitempty"`
	Caption string   `json:"caption,omitempty"`
	Shown   int      `json:"shown,omitempty"`
	Columns []column `json:"columns"`
	Rows    [][]any  `json:"rows"`
}

type column struct {
	Name   string      `json:"name"`
	Format string      `json:"format,omitempty"`
	Hidden bool        `json:"hidden,omitempty"`
	Role   result.Role `json:"role,omitempty"`
}

type code struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// extracted is what one extract command took from one dataset's photos.
type extracted struct {
	Dataset  int                  `json:"dataset"`
	Args     []string             `json:"args"`
	Settings map[string]string    `json:"settings"`
	Imported []imported           `json:"imported,omitempty"`
	Versions map[string]string    `json:"versions"`
	Arrays   map[string]arrayName `json:"arrays"`
	Weights  map[string]weights   `json:"weights,omitempty"`
}

// A number always has a point or an exponent, which tells it from an integer. It is null if not finite.
type number float64

func (x number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) {
		return []byte("null"), nil
	}
	text, err := json.Marshal(float64(x))
	if !strings.ContainsAny(string(text), ".e") {
		text = append(text, ".0"...)
	}
	return text, err
}

func (x *number) UnmarshalJSON(text []byte) error {
	*x = number(math.NaN())
	return json.Unmarshal(text, (*float64)(x))
}

// convert maps a list, and keeps nil as nil.
func convert[From, To any](items []From, each func(From) To) (converted []To) {
	converted = slices.Grow(converted, len(items))
	for _, item := range items {
		converted = append(converted, each(item))
	}
	return converted
}
