package kernel

import "egsh/engine/work/cache"

// Records lists the stored values that the kernel needs to measure a new photo.
func (k *Kernel) Records() (keys []cache.Key) {
	for _, t := range k.active() {
		keys = append(keys, k.meanKey(t), k.features.Views[t.view].Key.With("signed"))
	}
	return keys
}

func (k *Kernel) meanKey(t term) cache.Key { return t.key.With("mean", k.sampled, k.trainKey) }
