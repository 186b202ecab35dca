package hub

// The models that are used where a command names no other.
const (
	DINO   = "facebook/dinov2-small"
	CLIP   = "laion/CLIP-ViT-B-32-laion2B-s34B-b79K" // It has no pin: its weights have not been run.
	MiniLM = "sentence-transformers/all-MiniLM-L6-v2"
)

// A Pin fixes what a model's name means, and says enough of it to plan work without its files.
type Pin struct {
	Commit string
	SHA256 string // of model.safetensors
	Config string // the start of the SHA-256 of config.json
	Family string // as package encoder names it
}

var pins = map[string]Pin{
	DINO: {
		Commit: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
		SHA256: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
		Config: "1809f83e3bdb1609", Family: "DINOv2",
	},
	"facebook/dinov2-base": {
		Commit: "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
		SHA256: "d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
		Config: "f7ff4cfa73d2f706", Family: "DINOv2",
	},
	MiniLM: {
		Commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
		SHA256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
		Config: "953f9c0d463486b1", Family: "BERT",
	},
}

// Pinned returns the revision and weights that a name always stands for, if it does.
func Pinned(name string) (Pin, bool) {
	pin, ok := pins[name]
	return pin, ok && !IsFolder(name)
}
