package lab

// Ports is a small web about two ports, with made-up figures, for tests that
// need something to research.
func Ports() []Page {
	return []Page{
		{
			Site: "rotterdam", Path: "/annual-report", Title: "Port of Rotterdam, annual report", Date: "2026-02-20",
			Text: "Container throughput in Rotterdam rose 3.1% to 14.2 million TEU in 2025. " +
				"The port of Rotterdam handled more containers from Asia than in the year before.\n\n" +
				"Dry bulk throughput in Rotterdam fell 6.5% because the steel mills bought less ore. " +
				"The port authority invested 320 million euros in quays and shore power.\n\n" +
				"A new container terminal on the Maasvlakte is due to open in 2028, and will add capacity for 2 million TEU.",
		},
		{
			Site: "antwerp", Path: "/figures", Title: "Port of Antwerp, yearly figures", Date: "2026-01-28",
			Text: "Container throughput in Antwerp fell 0.8% to 13.4 million TEU in 2025. " +
				"A strike of the pilots closed the locks of Antwerp for nine days in the spring.\n\n" +
				"The port of Antwerp shipped 3.2 million cars, which was the same number as in the year before.",
		},
		{
			Site: "gardening", Path: "/tomatoes", Title: "Growing tomatoes",
			Text: "Tomatoes need six hours of sun a day and a soil that drains well. Water them in the morning, at the root.",
		},
	}
}
