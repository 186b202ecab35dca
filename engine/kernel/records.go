package kernel

import (
	"egsh/engine/kernel/scaling"
	"egsh/engine/work/cache"
)

// Records lists the stored values that the kernel needs to measure a new photo.
func (k *Kernel) Records() (keys []cache.Key) {
	for _, t := range k.active() {
		keys = append(append(keys, k.meanKey(t)), k.source(t).Records(t.scaling)...)
	}
	return keys
}

func (k *Kernel) meanKey(t term) cache.Key { return t.key.With("mean", k.sampled, k.train.Key) }

func (k *Kernel) source(t term) scaling.Source {
	return scaling.Source{Features: k.features, View: t.view, Train: k.train}
}
