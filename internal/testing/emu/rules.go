package emu

// Rules say what compiled code owes beyond the right result.
type Rules struct {
	// NoIdleAMX forbids AMX instructions in a call in which the source executes none. llc does not keep this rule.
	NoIdleAMX bool
	Exit      Exit
}

// Exit is the state in which a kernel must leave the tile unit.
type Exit uint8

// Under Restored and Unreleased, each run is also made for a caller that has a config of its own loaded.
const (
	Released   Exit = iota
	Restored        // with the caller's config, unless the source itself wipes that
	Unreleased      // any
)

// With returns the module under other rules.
func (m *Module) With(rules Rules) *Module {
	other := *m
	other.Rules = rules
	return &other
}

// deviation describes how a run differs from the reference's, or is empty.
func (r Rules) deviation(got, want outcome) string {
	sourceWipes := want.Wiped || want.Releases > 0
	switch {
	case got.Fault != "":
		return "fault: " + got.Fault
	case got.Hash != want.Hash:
		return "wrong result"
	case r.NoIdleAMX && got.CallsWithAMX&^want.CallsWithAMX != 0:
		return "runs AMX instructions where the source has none"
	case r.Exit == Unreleased:
		return ""
	case !got.callerHadConfig && got.LeftConfigured:
		return "returns without tilerelease"
	case got.callerHadConfig && (got.LeftOtherConfig || got.LostConfig && !sourceWipes):
		return "returns without the caller's config"
	}
	return ""
}
