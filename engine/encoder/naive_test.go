package encoder

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/nlpodyssey/safetensors"

	"egsh/engine/dataset/photo"
	"egsh/engine/encoder/seeded"
)

// naive is the papers' formulas in float64, on a seeded model. A token is a vector.
type naive struct {
	tensors map[string]vector
	epsilon float64
}

type vector = []float64

func readNaive(folder string, epsilon float64) naive {
	n := naive{map[string]vector{}, epsilon}
	file := must(safetensors.Deserialize(must(os.ReadFile(filepath.Join(folder, "model.safetensors")))))
	for _, tensor := range file.Tensors() {
		for cell := range slices.Chunk(tensor.TensorView.Data(), 4) {
			value := math.Float32frombits(binary.LittleEndian.Uint32(cell))
			n.tensors[tensor.Name] = append(n.tensors[tensor.Name], float64(value))
		}
	}
	return n
}

func tabulate[T any](n int, item func(i int) T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

func sumOf(n int, term func(i int) float64) (sum float64) {
	for i := range n {
		sum += term(i)
	}
	return sum
}

func plus(a, b vector) vector { return tabulate(len(a), func(i int) float64 { return a[i] + b[i] }) }

func meanOf(x []vector) vector {
	return tabulate(len(x[0]), func(j int) float64 {
		return sumOf(len(x), func(i int) float64 { return x[i][j] }) / float64(len(x))
	})
}

func unit(x vector) vector {
	length := math.Sqrt(sumOf(len(x), func(i int) float64 { return x[i] * x[i] }))
	return tabulate(len(x), func(i int) float64 { return x[i] / length })
}

func (n naive) row(name string, i int) vector { return n.tensors[name][i*seeded.Width:][:seeded.Width] }

func (n naive) linear(name string, x vector) vector {
	w := n.tensors[name+".weight"]
	y := tabulate(len(w)/len(x), func(i int) float64 {
		return sumOf(len(x), func(k int) float64 { return w[i*len(x)+k] * x[k] })
	})
	if bias, ok := n.tensors[name+".bias"]; ok {
		return plus(y, bias)
	}
	return y
}

func (n naive) norm(name string, x vector) vector {
	mean := sumOf(len(x), func(i int) float64 { return x[i] }) / float64(len(x))
	variance := sumOf(len(x), func(i int) float64 { return (x[i] - mean) * (x[i] - mean) }) / float64(len(x))
	return tabulate(len(x), func(i int) float64 {
		return (x[i]-mean)/math.Sqrt(variance+n.epsilon)*n.tensors[name+".weight"][i] + n.tensors[name+".bias"][i]
	})
}

func (n naive) each(f func(string, vector) vector, name string, x []vector) []vector {
	return tabulate(len(x), func(i int) vector { return f(name, x[i]) })
}

// attention takes the names of its query, key, value and output.
func (n naive) attention(at string, names [4]string, x []vector, causal bool) []vector {
	const size = seeded.Width / seeded.Heads
	q, k, v := n.each(n.linear, at+names[0], x), n.each(n.linear, at+names[1], x), n.each(n.linear, at+names[2], x)
	return tabulate(len(x), func(i int) vector {
		seen := len(x)
		if causal {
			seen = i + 1
		}
		var mixed vector
		for head := 0; head < seeded.Width; head += size {
			odds := tabulate(seen, func(j int) float64 {
				score := sumOf(size, func(d int) float64 { return q[i][head+d] * k[j][head+d] })
				return math.Exp(score / math.Sqrt(size))
			})
			total := sumOf(seen, func(j int) float64 { return odds[j] })
			for d := range size {
				mixed = append(mixed, sumOf(seen, func(j int) float64 { return odds[j] / total * v[j][head+d] }))
			}
		}
		return n.linear(at+names[3], mixed)
	})
}

func (n naive) mlp(up, down string, activate func(float64) float64, x vector) vector {
	hidden := n.linear(up, x)
	return n.linear(down, tabulate(len(hidden), func(i int) float64 { return activate(hidden[i]) }))
}

func gelu(x float64) float64      { return x * (1 + math.Erf(x/math.Sqrt2)) / 2 }
func quickGELU(x float64) float64 { return x / (1 + math.Exp(-1.702*x)) }

// patches embeds a square photo that needs no resizing.
func (n naive) patches(name string, p *photo.Photo, size int, mean, deviation [3]float64) []vector {
	side := p.Width / size
	return tabulate(side*side, func(i int) vector {
		return n.linear(name, tabulate(3*size*size, func(k int) float64 {
			c, y, x := k/(size*size), i/side*size+k/size%size, i%side*size+k%size
			return (float64(p.Planes[c][y*p.Width+x])/255 - mean[c]) / deviation[c]
		}))
	})
}

func (n naive) dino(p *photo.Photo) vector {
	x := slices.Insert(n.patches("embeddings.patch_embeddings.projection", p, 14,
		[3]float64{0.485, 0.456, 0.406}, [3]float64{0.229, 0.224, 0.225}), 0, n.tensors["embeddings.cls_token"])
	for i := range x {
		x[i] = plus(x[i], n.row("embeddings.position_embeddings", i))
	}
	for l := range seeded.Layers {
		at := fmt.Sprint("encoder.layer.", l, ".")
		scaled := func(name string, y vector) vector {
			return tabulate(len(y), func(i int) float64 { return y[i] * n.tensors[at+name+".lambda1"][i] })
		}
		names := [4]string{"attention.query", "attention.key", "attention.value", "output.dense"}
		for i, y := range n.attention(at+"attention.", names, n.each(n.norm, at+"norm1", x), false) {
			x[i] = plus(x[i], scaled("layer_scale1", y))
			x[i] = plus(x[i], scaled("layer_scale2", n.mlp(at+"mlp.fc1", at+"mlp.fc2", gelu, n.norm(at+"norm2", x[i]))))
		}
	}
	x = n.each(n.norm, "layernorm", x)
	return slices.Concat(x[0], meanOf(x[1:]))
}

func (n naive) clipLayers(tower string, x []vector, causal bool) []vector {
	for l := range seeded.Layers {
		at, names := fmt.Sprint(tower, ".encoder.layers.", l, "."), [4]string{"q_proj", "k_proj", "v_proj", "out_proj"}
		for i, y := range n.attention(at+"self_attn.", names, n.each(n.norm, at+"layer_norm1", x), causal) {
			x[i] = plus(x[i], y)
			x[i] = plus(x[i], n.mlp(at+"mlp.fc1", at+"mlp.fc2", quickGELU, n.norm(at+"layer_norm2", x[i])))
		}
	}
	return x
}

func (n naive) clipImage(p *photo.Photo) vector {
	const at = "vision_model.embeddings."
	x := slices.Insert(n.patches(at+"patch_embedding", p, 8, [3]float64{0.48145466, 0.4578275, 0.40821073},
		[3]float64{0.26862954, 0.26130258, 0.27577711}), 0, n.tensors[at+"class_embedding"])
	for i := range x {
		x[i] = n.norm("vision_model.pre_layrnorm", plus(x[i], n.row(at+"position_embedding.weight", i)))
	}
	class := n.clipLayers("vision_model", x, false)[0]
	return n.linear("visual_projection", n.norm("vision_model.post_layernorm", class))
}

func (n naive) clipText(ids []int32) vector {
	const at = "text_model.embeddings."
	x := n.clipLayers("text_model", tabulate(len(ids), func(i int) vector {
		return plus(n.row(at+"token_embedding.weight", int(ids[i])), n.row(at+"position_embedding.weight", i))
	}), true)
	end := x[slices.Index(ids, testVocabulary-1)]
	return unit(n.linear("text_projection", n.norm("text_model.final_layer_norm", end)))
}

func (n naive) bert(ids []int32) vector {
	x := tabulate(len(ids), func(i int) vector {
		word := n.row("embeddings.word_embeddings.weight", int(ids[i]))
		word = plus(word, n.row("embeddings.token_type_embeddings.weight", 0))
		return n.norm("embeddings.LayerNorm", plus(word, n.row("embeddings.position_embeddings.weight", i)))
	})
	for l := range seeded.Layers {
		at := fmt.Sprint("encoder.layer.", l, ".")
		names := [4]string{"self.query", "self.key", "self.value", "output.dense"}
		for i, y := range n.attention(at+"attention.", names, x, false) {
			y = n.norm(at+"attention.output.LayerNorm", plus(x[i], y))
			x[i] = n.norm(at+"output.LayerNorm", plus(y, n.mlp(at+"intermediate.dense", at+"output.dense", gelu, y)))
		}
	}
	return unit(meanOf(x))
}
