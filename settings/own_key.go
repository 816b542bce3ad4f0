package settings

// IsOwn reports whether the key in force under a name is one that SaveKey can replace.
func (k Keys) IsOwn(name string) bool {
	outranking, _ := Keys{ofDSH: k.ofDSH}.Lookup(name)
	return outranking == "" && k.own[name] != ""
}
