package format

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
)

// maxTensorHeader is the format's own limit.
const maxTensorHeader = 100_000_000

var tensorTypes = map[string]number{
	"F64": {class: 'f', size: 8}, "F32": {class: 'f', size: 4}, "F16": {class: 'f', size: 2},
	"I64": {class: 'i', size: 8}, "I32": {class: 'i', size: 4}, "I16": {class: 'i', size: 2},
	"U64": {class: 'u', size: 8}, "U32": {class: 'u', size: 4}, "U16": {class: 'u', size: 2},
	"I8": {class: 'i', size: 1}, "U8": {class: 'u', size: 1}, "BOOL": {class: 'u', size: 1},
	"BF16": {class: 'B', size: 2},
}

// listSafetensors reads the length of a JSON header, and the header, which says where each tensor is in
// the bytes after it. The format has no strings, so lists of names are looked for as JSON in its metadata.
func listSafetensors(r io.ReaderAt, size int64) ([]Array, error) {
	var length uint64
	stream := section(r, 0, size)
	if err := binary.Read(stream, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	var header map[string]json.RawMessage
	if length > maxTensorHeader || json.NewDecoder(io.LimitReader(stream, int64(length))).Decode(&header) != nil {
		return nil, errors.New("this is not a safetensors file, or its header is damaged")
	}
	var arrays []Array
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if name == "__metadata__" {
			arrays = append(arrays, listsInMetadata(Member{Value: header[name]})...)
			continue
		}
		a, err := tensorArray(header[name], r, 8+int64(length), size)
		if err != nil {
			return nil, err
		}
		a.Name = name
		arrays = append(arrays, a)
	}
	return arrays, nil
}

func tensorArray(description json.RawMessage, r io.ReaderAt, start, size int64) (Array, error) {
	var tensor struct {
		Type    string   `json:"dtype"`
		Shape   []int    `json:"shape"`
		Offsets [2]int64 `json:"data_offsets"`
	}
	if json.Unmarshal(description, &tensor) != nil {
		return Array{}, errDamaged
	}
	a, flat := matrixOf(tensor.Shape)
	n, known := tensorTypes[tensor.Type]
	if !flat {
		return a, nil
	} else if !known {
		return Array{Kind: Kind("a tensor of type " + tensor.Type)}, nil
	}
	if err := checkShape(a.Rows, a.Cols); err != nil {
		return a, err
	}
	from, to := tensor.Offsets[0], tensor.Offsets[1]
	if from < 0 || to < from || to > size-start || to-from != int64(a.Rows)*int64(a.Cols)*int64(n.size) {
		return a, errDamaged
	}
	a.dense = &dense{number: n, open: func() (io.Reader, error) { return section(r, start+from, to-from), nil }}
	return a, nil
}

func listsInMetadata(metadata Member) (lists []Array) {
	for _, m := range metadata.Members() {
		var texts []string
		if json.Unmarshal([]byte(m.Text()), &texts) == nil && len(texts) > 0 {
			lists = append(lists, textArray(m.Key, texts))
		}
	}
	return lists
}
