"""Drawing cards toward a goal: in one hand, in several, and with mulligans."""
