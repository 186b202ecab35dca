package source

import (
	"context"
	"slices"
)

// Present reports whether Load would find a dataset of this name.
func Present(name string) bool {
	_, err := find(context.Background(), name)
	return err == nil || slices.Contains([]string{"demo", "synthetic"}, name)
}
