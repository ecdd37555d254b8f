import java.util.Arrays;
import java.util.Scanner;

/** Recurses, holds one array, or makes garbage, as its input says. */
public class Main {
    static int depth(int left) {
        return left == 0 ? 0 : depth(left - 1) + 1;
    }

    static byte[] filled(int bytes) {
        byte[] array = new byte[bytes];
        Arrays.fill(array, (byte) 1);
        return array;
    }

    public static void main(String[] arguments) {
        Scanner input = new Scanner(System.in);
        String word = input.next();
        int amount = input.nextInt();
        byte[][] kept = new byte[512][];
        switch (word) {
            case "recurse":
                if (depth(amount) != amount) System.exit(1);
                break;
            case "hold":
                kept[0] = filled(amount << 20);
                break;
            case "churn":
                for (int i = 0; i < amount * 16; i++) kept[i % kept.length] = filled(1 << 16);
                break;
            default:
                System.exit(1);
        }
        System.out.println("done");
    }
}
