package work

import (
	"fmt"
	"testing"
)

func TestTryReturnsTheFirstErrorInOrder(t *testing.T) {
	err := Try(t.Context(), 1000, func(i int) error {
		if i >= 500 {
			return fmt.Errorf("item %d", i)
		}
		return nil
	})
	if fmt.Sprint(err) != "item 500" {
		t.Errorf("got %v", err)
	}
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "bug" {
			t.Errorf("recovered %v", cause)
		}
	}()
	For(t.Context(), 100, func(int) { panic("bug") })
}
