UC2: Hire a bike

Preceding: UC1 Sign up

Main scenario:
1 The rider scans the code on a bike.
2 The system takes a deposit. #(include:UC4)
3 The system unlocks the bike. #(open:hire)
4 The rider sets off.

Extension: 2a No deposit could be taken.
2a1 The rider leaves cash at the kiosk. #(guard:declined)

Variation: 3a The lock is jammed.
3a1 The rider picks another bike. #(goto:3)
