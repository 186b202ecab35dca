package endtoend

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"egsh/shell/cli"
)

func TestMain(m *testing.M) { testscript.Main(apart{m}, map[string]func(){"egsh": cli.Main}) }

// apart keeps what the tests record out of the developer's own data folder.
type apart struct{ *testing.M }

func (a apart) Run() int {
	dir, err := os.MkdirTemp("", "egsh-test")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	os.Setenv("XDG_DATA_HOME", dir)
	return a.M.Run()
}

// root is the repository, found before any test changes folder.
var root, _ = filepath.Abs(filepath.Join("..", ".."))

// TestTranscripts runs testdata/*.txtar, each with a home and a cache of its own.
// $ROOT is the repository, $DATA holds the real datasets, and [data:NAME] asks for one.
func TestTranscripts(t *testing.T) {
	data := os.Getenv("EGSH_DATA")
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(root, "testdata"), RequireExplicitExec: true, Cmds: fixtures(t),
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("EGSH_CACHE", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("EGSH_SIMD", os.Getenv("EGSH_SIMD"))
			env.Setenv("ROOT", root)
			env.Setenv("DATA", data)
			return nil
		},
		Condition: func(condition string) (bool, error) {
			name, ok := strings.CutPrefix(condition, "data:")
			if !ok {
				return false, fmt.Errorf("unknown condition %q", condition)
			}
			_, err := os.Stat(filepath.Join(data, name))
			return data != "" && err == nil, nil
		},
	})
}
