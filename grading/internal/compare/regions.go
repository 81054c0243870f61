package compare

import "worthit/grading/internal/lex"

// Countries and states tell a place and its region, "Paris, France", from a
// list of two answers, "Paris, Lyon". Names are spelt as key spells them.

func isCountry(name string) bool {
	return lex.OneOf(name, `afghanistan albania algeria andorra angola argentina armenia australia austria azerbaijan bahamas
	bahrain bangladesh barbados belarus belgium belize benin bhutan bolivia bosnia botswana brazil britain brunei bulgaria
	burkinafaso burundi cambodia cameroon canada chad chile china colombia congo costarica croatia cuba cyprus czechia
	czechrepublic denmark dominicanrepublic ecuador egypt elsalvador england eritrea estonia ethiopia fiji finland france
	gabon gambia germany ghana greece guatemala guinea guyana haiti honduras hungary iceland india indonesia iran iraq
	ireland israel italy ivorycoast jamaica japan jordan kazakhstan kenya kuwait kyrgyzstan laos latvia lebanon liberia
	libya lithuania luxembourg madagascar malawi malaysia maldives mali malta mauritius mexico moldova monaco mongolia
	montenegro morocco mozambique myanmar namibia nepal netherlands newzealand nicaragua niger nigeria northernireland
	northkorea northmacedonia norway oman pakistan panama papuanewguinea paraguay peru philippines poland portugal qatar
	romania russia rwanda saudiarabia scotland senegal serbia sierraleone singapore slovakia slovenia somalia southafrica
	southkorea spain srilanka sudan sweden switzerland syria taiwan tajikistan tanzania thailand togo tunisia turkey turkiye
	turkmenistan uae uganda uk ukraine unitedarabemirates unitedkingdom unitedstates uruguay us usa uzbekistan venezuela
	vietnam wales yemen zambia zimbabwe`)
}

func isState(name string) bool {
	return lex.OneOf(name, `alabama alaska arizona arkansas california colorado
	connecticut dc delaware florida georgia hawaii idaho illinois indiana iowa kansas kentucky louisiana maine maryland
	massachusetts michigan minnesota mississippi missouri montana nebraska nevada newhampshire newjersey newmexico newyork
	northcarolina northdakota ohio oklahoma oregon pennsylvania rhodeisland southcarolina southdakota tennessee texas utah
	vermont virginia washington westvirginia wisconsin wyoming alberta britishcolumbia ontario quebec newsouthwales
	queensland`)
}
