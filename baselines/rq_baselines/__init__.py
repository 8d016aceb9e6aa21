"""What our agents are measured against: published scores and control policies."""
