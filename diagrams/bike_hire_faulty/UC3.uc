UC3: Return a bike

Preceding: UC2 Hire a bike

Main scenario:
1 The rider pushes the bike into a dock.
2 The system locks the bike. #(close:hire)
3 The system sends a receipt.
