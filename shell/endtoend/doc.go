// Package endtoend tests egsh as users meet it: through transcripts, the prompt, files and a cluster.
package endtoend
