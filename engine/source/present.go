package source

import (
	"context"
	"errors"
	"slices"
)

// Present reports whether Load would find a dataset of this name. A name that could mean several is an error.
func Present(name string) (bool, error) {
	if slices.Contains([]string{"demo", "synthetic"}, name) {
		return true, nil
	}
	_, err := find(context.Background(), name)
	if _, absent := errors.AsType[*NotFoundError](err); absent {
		return false, nil
	}
	return err == nil, err
}
