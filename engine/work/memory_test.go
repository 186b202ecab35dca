package work

import "testing"

func TestMemoryKeepsToSlurmsAllocation(t *testing.T) {
	whole := Memory()
	t.Setenv("SLURM_MEM_PER_NODE", "0") // --mem=0 asks for all of it.
	if got := Memory(); got != whole {
		t.Errorf("--mem=0 gives %d of %d", got, whole)
	}
	t.Setenv("SLURM_MEM_PER_CPU", "50")
	t.Setenv("SLURM_CPUS_ON_NODE", "3")
	if got := Memory(); got != 150<<20 {
		t.Errorf("--mem-per-cpu=50 on 3 gives %d", got)
	}
	t.Setenv("SLURM_MEM_PER_NODE", "100")
	if Memory() != 100<<20 || Reserve(101<<20, "this", "ask for less") == nil {
		t.Errorf("--mem=100 gives %d", Memory())
	}
}

func TestMemoryKeepsToTheCgroup(t *testing.T) {
	defer func(read func() (uint64, error)) { cgroupLimit = read }(cgroupLimit)
	cgroupLimit = func() (uint64, error) { return 64 << 20, nil }
	if got := Memory(); got != 64<<20 {
		t.Errorf("got %d", got)
	}
}
